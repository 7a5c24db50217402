# Usage: ascat.R PRESET GENDER, in a folder that holds logr.txt and baf.txt, and perhaps normal_*.txt
suppressMessages(library(ASCAT))
args <- commandArgs(TRUE)
started <- proc.time()
paired <- file.exists("normal_logr.txt")
data <- ascat.loadData("logr.txt", "baf.txt", if (paired) "normal_logr.txt", if (paired) "normal_baf.txt", gender = args[2])
genotypes <- if (!paired) ascat.predictGermlineGenotypes(data, platform = args[1])
data <- ascat.aspcf(data, ascat.gg = genotypes, seed = 1)
fit <- ascat.runAscat(data)
seconds <- (proc.time() - started)[["elapsed"]]
solved <- length(fit$purity) > 0
write.csv(data.frame(seconds, purity = if (solved) fit$purity else NA), "summary.csv")
if (solved) write.csv(fit$segments, "segments.csv")
