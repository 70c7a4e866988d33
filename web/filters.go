package web

import (
	"cmp"

	"footfall/query"
)

var operatorLabels = map[string]string{
	"eq": "is", "ne": "is not", "in": "is one of", "not_in": "is none of", "contains": "contains", "matches": "matches",
	"gt": "is above", "lt": "is below", "set": "is set", "unset": "is not set",
}

// Operators lists what a filter can test, as pairs of code and name.
func (p *Page) Operators() (operators []Pair) {
	for _, operator := range query.OperatorNames() {
		operators = append(operators, Pair{operator, p.T(cmp.Or(operatorLabels[operator], operator))})
	}
	return operators
}

func (c *Control) filters() *Block {
	filters := c.List(c.Param.Name)
	for i, filter := range filters {
		pill := c.Names().Filter(filter)
		pill.URL = c.LinkList(c.Param.Name, Without(filters, i))
		c.Options = append(c.Options, pill)
	}
	return &Block{"control-filters", c}
}
