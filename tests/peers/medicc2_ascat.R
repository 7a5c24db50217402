# Usage: medicc2_ascat.R, in a folder that holds logr.txt, baf.txt, normal_logr.txt and normal_baf.txt
suppressMessages(library(ASCAT))
started <- proc.time()
data <- ascat.loadData("logr.txt", "baf.txt", "normal_logr.txt", "normal_baf.txt")
fit <- ascat.runAscat(ascat.asmultipcf(data, out.dir = NA, seed = 1))
write.csv(data.frame(seconds = (proc.time() - started)[["user.self"]], solved = length(fit$purity)), "summary.csv")
if (length(fit$purity) > 0) write.csv(fit$segments, "segments.csv")
