package report

// upTo lists the numbers from 0, for sorting in place of what they stand for.
func upTo(count int) []uint32 {
	numbers := make([]uint32, count)
	for i := range numbers {
		numbers[i] = uint32(i)
	}
	return numbers
}

// grown lengthens sums with zeros, since groups are numbered as they are met.
func grown[T any](sums *[]T, length int) []T {
	if len(*sums) < length {
		*sums = append(*sums, make([]T, length-len(*sums))...)
	}
	return *sums
}

func oneIf(truth bool) int64 {
	if truth {
		return 1
	}
	return 0
}
