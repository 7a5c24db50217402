# Segment each ratios_N.csv in this folder with DNAcopy's defaults, and write every probe's segment mean
suppressMessages(library(DNAcopy))
set.seed(1)
seconds <- 0
for (file in list.files(pattern = "^ratios_")) {
  ratios <- read.csv(file)
  values <- as.matrix(ratios[-1])
  data <- CNA(values, ratios$chrom, seq_len(nrow(values)), data.type = "logratio", presorted = TRUE)
  seconds <- seconds + system.time(fit <- segment(data, verbose = 0), gcFirst = FALSE)[["elapsed"]]
  values[is.finite(values)] <- rep(fit$output$seg.mean, fit$output$num.mark)
  write.csv(values, sub("ratios", "means", file), row.names = FALSE)
}
write.csv(data.frame(seconds), "summary.csv")
