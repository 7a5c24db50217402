# Usage: ascat.R PRESET GENDER GAMMA, in a folder that holds logr.txt and baf.txt, and perhaps normal_*.txt and gc.txt
suppressMessages(library(ASCAT))
args <- commandArgs(TRUE)
started <- proc.time()
paired <- file.exists("normal_logr.txt")
data <- ascat.loadData("logr.txt", "baf.txt", if (paired) "normal_logr.txt", if (paired) "normal_baf.txt", gender = args[2])
if (file.exists("gc.txt")) data <- ascat.correctLogR(data, GCcontentfile = "gc.txt")
genotypes <- if (!paired) ascat.predictGermlineGenotypes(data, platform = args[1])
data <- ascat.aspcf(data, ascat.gg = genotypes, seed = 1)
fit <- ascat.runAscat(data, gamma = as.numeric(args[3]))
spent <- proc.time() - started
solved <- length(fit$purity) > 0
write.csv(
  data.frame(
    seconds = spent[["elapsed"]],
    cpu_seconds = spent[["user.self"]] + spent[["sys.self"]],
    purity = if (solved) fit$purity else NA,
    segments = if (solved) sum(!fit$segments$chr %in% c("X", "Y")) else NA
  ),
  "summary.csv"
)
if (solved) write.csv(fit$segments, "segments.csv")
