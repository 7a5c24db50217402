# Usage: phangorn.R bab|pratchet, in a folder that holds characters.csv and tree.nwk: score the tree, and search
suppressMessages(library(phangorn))
set.seed(1)
data <- phyDat(t(as.matrix(read.csv("characters.csv", colClasses = "character"))), type = "USER", levels = c("0", "1"))
search <- match.fun(commandArgs(TRUE)[1])
seconds <- system.time(best <- search(data, trace = 0))[["elapsed"]]
given <- parsimony(multi2di(read.tree("tree.nwk")), data)
write.csv(data.frame(seconds, best = min(parsimony(best, data)), given), "summary.csv")
