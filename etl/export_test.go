package etl

// SetBatchSize lets a small file take many batches.
func SetBatchSize(size int) { batchSize = size }
