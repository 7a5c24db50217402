# Build with `make site`. Paths are relative to nbs/.
project:
  type: website
  resources: [site.js]

website:
  title: cnhmm_nb
  page-navigation: true
  sidebar:
    style: docked
    search: true
    collapse-level: 1
    # A page goes under the first pattern that matches it, in the order of its number
    contents:
      - index.ipynb
      - guide/*_map.ipynb
      - paper/*_verdicts.ipynb
      - guide/*_real_tumours.ipynb
      - section: Lessons
        contents: [guide/0*]
      - section: How-to
        contents: [guide/1*]
      - section: The HMMCNA paper
        contents:
          - core/*_noise.ipynb
          - hmmcna/00_*
          - paper/01_*
          - baselines/*_segmenters.ipynb
          - paper/0[23]_*
          - hmmcna/*_unmixing.ipynb
          - paper/0[45]_*
      - section: The GPHMM paper
        contents:
          - gphmm/00_*
          - gphmm/*_published*
          - baselines/*
          - paper/0[6-9]_*
          - paper/10_*
      - section: The default GPHMM
        contents: [gphmm/*, paper/*_robust_gphmm.ipynb]
      - section: The default HMMCNA
        contents: [hmmcna/*, paper/*_robust_hmmcna.ipynb]
      - section: Trees and patients
        contents: [phylo/*, patient/*]
      - section: Cohorts
        contents: [cohort/*]
      - section: Reference
        contents: [guide/*, cli.ipynb]
      - section: The rest of the source
        contents:
          - section: Foundations
            contents: [core/*]
          - section: Files and data
            contents: [io/*]
          - section: Simulation
            contents: [simulate/*]
          - section: Figures
            contents: [figures/*]
          - section: Workflows
            contents: [workflow/*]
          - section: Rerunning the papers
            contents: [paper/*]

format:
  html:
    theme: [cosmo, site.scss]
    toc: true
    code-overflow: scroll
    lightbox: true
    html-table-processing: none
    grid:
      body-width: 950px
    html-math-method:
      method: katex
      url: /katex/
    include-after-body:
      text: <script src="/site.js"></script>
