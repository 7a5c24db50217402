# Paths are relative to nbs/, which links to this file. Build with `make site`.
project:
  type: website
  output-dir: _docs
  render:
    - /index.ipynb
    - /cli.ipynb
    - /guide/*.ipynb
    - /paper/*.ipynb
    - /core/*.ipynb
    - /io/*.ipynb
    - /phylo/*.ipynb
    - /hmmcna/*.ipynb
    - /gphmm/*.ipynb
    - /simulate/*.ipynb
    - /baselines/*.ipynb
    - /figures/*.ipynb
    - /workflow/*.ipynb

website:
  title: cnhmm_nb
  page-navigation: true
  sidebar:
    style: docked
    search: true
    collapse-level: 1
    contents:
      - index.ipynb
      - guide/21_map.ipynb
      - section: Lessons
        contents:
          - guide/01_what_an_array_measures.ipynb
          - guide/02_hmm_from_nothing.ipynb
          - guide/03_noise.ipynb
          - guide/04_em.ipynb
          - guide/05_markers_to_trees.ipynb
      - section: The HMMCNA paper
        contents:
          - core/05_noise.ipynb
          - hmmcna/00_model.ipynb
          - paper/01_noise.ipynb
          - baselines/00_segmenters.ipynb
          - paper/02_sweep.ipynb
          - paper/03_markers.ipynb
          - hmmcna/04_unmixing.ipynb
          - paper/04_phylogeny.ipynb
          - paper/05_hmmcna_claims.ipynb
      - section: The GPHMM paper
        contents:
          - gphmm/00_model.ipynb
          - gphmm/03_emissions.ipynb
          - gphmm/04_em.ipynb
          - gphmm/08_starts.ipynb
          - gphmm/11_fit.ipynb
          - baselines/01_snp_callers.ipynb
          - paper/06_dilution.ipynb
          - paper/08_dna_index.ipynb
          - paper/09_her2.ipynb
          - paper/10_gphmm_claims.ipynb
      - section: Beyond the papers
        contents:
          - guide/20_performance.ipynb
          - paper/11_robust_gphmm.ipynb
          - core/06_waves.ipynb
          - gphmm/01_bands.ipynb
          - gphmm/05_corrections.ipynb
          - gphmm/06_levels.ipynb
          - gphmm/07_search.ipynb
          - paper/12_robust_hmmcna.ipynb
          - core/08_joint.ipynb
          - hmmcna/01_levels.ipynb
          - hmmcna/02_fit.ipynb
          - phylo/00_characters.ipynb
          - hmmcna/03_markers.ipynb
          - workflow/01_patient.ipynb
          - phylo/03_alleles.ipynb
      - section: How-to
        contents:
          - guide/10_own_arrays.ipynb
          - guide/11_own_regions.ipynb
          - guide/12_solutions.ipynb
          - guide/13_coming_from.ipynb
          - guide/14_clusters.ipynb
          - guide/15_formats.ipynb
          - guide/16_limits.ipynb
      - section: Reference
        contents:
          - guide/22_functions.ipynb
          - cli.ipynb
          - guide/23_symbols.ipynb
          - section: Foundations
            contents:
              - core/00_basics.ipynb
              - core/01_genome.ipynb
              - core/02_columns.ipynb
              - core/03_tables.ipynb
              - core/04_settings.ipynb
              - core/07_chains.ipynb
          - section: Files and data
            contents:
              - io/00_sheets.ipynb
              - io/01_samples.ipynb
              - io/02_long.ipynb
              - io/03_full_table.ipynb
              - io/04_wide.ipynb
              - io/05_vcf.ipynb
              - io/06_affymetrix.ipynb
              - io/07_cnvkit.ipynb
              - io/08_agilent.ipynb
              - io/09_annotations.ipynb
              - io/10_geo.ipynb
              - io/12_read.ipynb
              - io/13_write.ipynb
              - io/20_datasets.ipynb
              - io/21_genes.ipynb
          - section: GPHMM
            contents:
              - gphmm/02_signal.ipynb
              - gphmm/09_calls.ipynb
              - gphmm/10_result.ipynb
              - gphmm/12_cohort.ipynb
          - section: Trees
            contents:
              - phylo/01_parsimony.ipynb
              - phylo/02_tree.ipynb
          - section: Simulation
            contents:
              - simulate/00_genomes.ipynb
              - simulate/01_arrays.ipynb
              - simulate/02_splices.ipynb
              - simulate/03_phylogenies.ipynb
              - simulate/04_scores.ipynb
          - section: Figures
            contents:
              - figures/00_style.ipynb
              - figures/01_arrays.ipynb
              - figures/02_trees.ipynb
              - figures/03_dispatch.ipynb
          - section: Workflows
            contents:
              - workflow/00_jobs.ipynb
              - workflow/02_pages.ipynb
              - workflow/03_cohort.ipynb
              - workflow/04_phylogeny.ipynb
              - workflow/05_exercises.ipynb
          - section: Reproduction
            contents:
              - paper/00_study.ipynb
              - paper/07_dilution_figures.ipynb
              - paper/13_reproduction.ipynb

format:
  html:
    theme: [cosmo, site.scss]
    toc: true
    code-overflow: scroll
    grid:
      body-width: 950px
    html-math-method:
      method: katex
      url: /katex/
