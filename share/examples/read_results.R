# Prints a study's most universal dimension and its highest image: Rscript read_results.R STORE
store <- commandArgs(trailingOnly = TRUE)[1]

dimscope <- function(..., stdout = FALSE) {
  if (system2("dimscope", shQuote(c("-s", store, ...)), stdout = stdout) != 0) stop("dimscope failed")
}

# `text` names columns that must stay text even if they look like numbers.
read_table <- function(..., text) {
  file <- tempfile()
  on.exit(unlink(file))
  dimscope(..., "--format", "csv", stdout = file)
  classes <- setNames(rep("character", length(text)), text)
  read.csv(file, colClasses = classes, na.strings = "", check.names = FALSE, encoding = "UTF-8")
}

# The .npy file has 8 bytes, its header's length, the header, and then float32 values row by row.
read_embedding <- function(model, rows) {
  file <- tempfile(fileext = ".npy")
  on.exit(unlink(file))
  dimscope("export", "embedding", model, "-o", file)
  bytes <- readBin(file, "raw", file.size(file))
  start <- 10 + readBin(bytes[9:10], "integer", size = 2, signed = FALSE, endian = "little")
  values <- readBin(bytes[-seq_len(start)], "double", length(bytes) / 4, size = 4, endian = "little")
  matrix(values, nrow = rows, byrow = TRUE)
}

dims <- read_table("list", "dims", text = "model")
images <- read_table("list", "images", text = c("filename", "category"))
best <- dims[which.max(dims$universality), ]
loadings <- read_embedding(best$model, nrow(images))[, best$dim + 1] # dimscope counts from 0
cat(sprintf("%s:%d %.3f %s\n", best$model, best$dim, best$universality, images$filename[which.max(loadings)]))
