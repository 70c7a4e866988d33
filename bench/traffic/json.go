package traffic

import "strconv"

// Seeds decide the values of an event's properties, with a number for each scope up to PerUser.
type Seeds [Trait]uint64

// Mix turns numbers that follow each other into ones that look random.
func Mix(n uint64) uint64 {
	n = (n + 1) * 0x9e3779b97f4a7c15
	return (n ^ n>>31) * 0xbf58476d1ce4e5b9
}

// AppendProperties adds the properties of an event to a JSON object, each after a comma.
func AppendProperties(object []byte, event string, seeds Seeds) []byte {
	for _, p := range CarriedBy(event) {
		object = p.appendMember(object, seeds[p.Scope])
	}
	return object
}

// AppendTraits adds the properties of a user as a JSON object.
func AppendTraits(line []byte, user uint64) []byte {
	start := len(line)
	for _, p := range Traits {
		line = p.appendMember(line, user)
	}
	line[start] = '{' // over the first comma
	return append(line, '}')
}

// Pick gives the index of a value for a random number. Low indexes are the most common.
func (p Property) Pick(random uint64) int {
	share := float64(random>>11) / (1 << 53)
	return int(share * share * float64(len(p.Values)))
}

func (p Property) appendMember(object []byte, seed uint64) []byte {
	for i := range len(p.Name) {
		seed = seed*31 + uint64(p.Name[i])
	}
	random := Mix(Mix(seed))
	if Mix(random)>>32%100 < p.Missing {
		return object
	}
	object = append(append(append(object, `,"`...), p.Name...), `":`...)
	switch {
	case p.Values == nil:
		return append(strconv.AppendUint(append(object, `"t`...), random>>16, 16), '"')
	case p.Type == List:
		return p.appendList(object, random)
	case p.Type == Whole || p.Type == Decimal || p.Type == Boolean:
		return append(object, p.Values[p.Pick(random)]...)
	}
	return appendQuoted(object, p.Values[p.Pick(random)])
}

// appendList adds one to three different elements.
func (p Property) appendList(object []byte, random uint64) []byte {
	first, stride := p.Pick(random), int(1+random>>8%7)
	for n := range int(1 + random>>16%3) {
		object = appendQuoted(append(object, "[,,"[n]), p.Values[(first+n*stride)%len(p.Values)])
	}
	return append(object, ']')
}

func appendQuoted(object []byte, text string) []byte {
	return append(append(append(object, '"'), text...), '"')
}
