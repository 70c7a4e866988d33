package stream

// DropRepeats moves the rows of two columns together that differ from the row before, and returns their users.
// It spares the sorting most of the rows that only say that a user has some value.
func DropRepeats[V ~uint16 | ~uint64](users []uint64, values []V) []uint64 {
	if len(users) == 0 {
		return nil
	}
	kept, lastUser, lastValue := 1, users[0], values[0]
	for row := 1; row < len(users); row++ {
		user, value := users[row], values[row]
		users[kept], values[kept] = user, value
		if (user^lastUser)|uint64(value^lastValue) != 0 {
			kept++
		}
		lastUser, lastValue = user, value
	}
	return users[:kept]
}
