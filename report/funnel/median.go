package funnel

import "slices"

// medianSeconds reorders milliseconds and returns their median, or nil.
func medianSeconds(ms []int64) any {
	if len(ms) == 0 {
		return nil
	}
	middle := len(ms) / 2
	selectNth(ms, middle)
	return float64(slices.Max(ms[:(len(ms)+1)/2])+ms[middle]) / 2000
}

// selectNth puts the nth smallest number in its place, with none larger before it, in linear time.
func selectNth(numbers []int64, n int) {
	for tries := 64; len(numbers) > 16 && tries > 0; tries-- {
		pivot, low, high := numbers[len(numbers)/2], 0, len(numbers)-1
		for low <= high {
			for numbers[low] < pivot {
				low++
			}
			for numbers[high] > pivot {
				high--
			}
			if low <= high {
				numbers[low], numbers[high] = numbers[high], numbers[low]
				low, high = low+1, high-1
			}
		}
		if n < low {
			numbers = numbers[:low]
		} else {
			numbers, n = numbers[low:], n-low
		}
	}
	slices.Sort(numbers)
}
