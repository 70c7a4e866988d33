package format

import (
	"cmp"
	"errors"
	"regexp"
	"strconv"

	"github.com/zeebo/xxh3"

	"footfall/etl/jsontree"
	"footfall/store/schema"
)

const recordings Skip = "recordings and heat maps"

var errOperation = errors.New("a property of a user or a group can only be set, set once or unset")

// setID makes an id of a vendor's key, which is unique only together with other values.
func (c *call) setID(key string, others ...string) {
	var sum uint64
	for _, text := range others {
		sum = xxh3.HashStringSeed(text, sum)
	}
	c.ID = key + "/" + strconv.FormatUint(sum, 36)
}

// setNumber gives the event a value, if the text is a number.
func (c *call) setNumber(text string) {
	if text != "" && isNumber(text) {
		c.problem = cmp.Or(c.problem, c.parser.setValue(c.Event, "value", text))
	}
}

// setRevenue makes the value a total, or failing that a price times its quantity.
func (c *call) setRevenue(total, price, quantity string) {
	c.fillProp("quantity", quantity)
	if amount, err := c.parser.Numbers.Parse(total); err != nil || amount.IsZero() && price != "" {
		total = price
		each, priceErr := c.parser.Numbers.Parse(price)
		if units, err := c.parser.Numbers.Parse(quantity); err == nil && priceErr == nil {
			total = each.Mul(units).String()
		}
	}
	c.problem = cmp.Or(c.problem, c.parser.setValue(c.Event, "revenue", total))
}

// unset removes the properties of the user that are a list's elements or an object's keys.
func (c *call) unset(names jsontree.Tree) {
	for name := range names.All() {
		c.unsetTrait(cmp.Or(name[0].Key, name.Text()))
	}
}

func (c *call) unsetTrait(name string) { c.Traits = append(c.Traits, schema.Prop{Name: name}) }

// firstOf is a value's text, or that of a list's first element.
func firstOf(value jsontree.Tree) string {
	if value.Is(jsontree.Array) {
		return value[1:].Text()
	}
	return value.Text()
}

// joinGroup says that the event happened in a group, such as a company.
func (c *call) joinGroup(kind, key string) { c.fillProp(schema.GroupPrefix+kind, key) }

// describeGroup ends a call whose traits are those of a group.
func (c *call) describeGroup(kind, key string) error {
	c.Name, c.OnlyIdentifies = "", true
	return cmp.Or(c.problem, c.MoveTraitsToGroup(kind, key))
}

// looksGenerated recognises the ids that SDKs make up for devices: UUIDs, and the like with longer parts.
var looksGenerated = regexp.MustCompile(`^[0-9a-fA-F]{8,}(-[0-9a-fA-F]+){4}$`).MatchString

// alias ends a call that gives one person two ids, of which either may be the anonymous one.
func (c *call) alias(id, alias, device string) error {
	switch {
	case id == device:
		c.User, c.Anonymous = alias, id
	case alias == device:
		c.User, c.Anonymous = id, alias
	case looksGenerated(id) && !looksGenerated(alias): // which decides only while neither is known
		c.User, c.Anonymous, c.Link = alias, id, schema.Alias
	default:
		c.User, c.Anonymous, c.Link = id, alias, schema.Alias
	}
	return c.identify()
}
