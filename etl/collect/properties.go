package collect

import (
	"cmp"
	"strings"

	"github.com/valyala/fastjson"

	"footfall/etl/format"
	"footfall/etl/value"
	"footfall/store"
)

// setter fills one of Footfall's fields, unless it is filled already.
type setter func(in *intake, value string)

var setters = func() map[string]setter {
	all := map[string]setter{
		"url":   func(in *intake, value string) { in.url = cmp.Or(in.url, value) },
		"agent": func(in *intake, value string) { in.agent = cmp.Or(in.agent, value) },
	}
	for _, field := range store.Fields {
		all[field.Name] = func(in *intake, value string) { *field.Of(&in.event) = cmp.Or(*field.Of(&in.event), value) }
	}
	return all
}()

// valueSetter lets the name of the highest rank win, wherever it stands among the properties.
func valueSetter(rank int) setter {
	return func(in *intake, text string) {
		if scaled, err := (&value.Numbers{Mark: value.Point}).Scaled(text, store.ValueScale); err == nil && rank >= in.valueRank {
			in.event.Value, in.event.HasValue, in.valueRank = scaled, true, rank
		}
	}
}

func itemSetter(rank int) setter {
	return func(in *intake, text string) {
		if text != "" && rank >= in.itemRank {
			in.event.Item, in.itemRank = text, rank
		}
	}
}

// sdkFields maps property names to fields: an SDK's own names, and those that mean the same everywhere.
func sdkFields(own map[string]string) map[string]setter {
	fields := map[string]setter{}
	for field, names := range map[string][]string{
		"page": {"page"}, "referrer": {"referrer"}, "channel": {"utm_source"}, "version": {"app_version"},
	} {
		for _, name := range names {
			fields[name] = setters[field]
		}
	}
	for rank, name := range []string{"price", "total", "revenue", "amount", "value"} {
		fields[name] = valueSetter(rank)
	}
	for rank, name := range []string{"sku_id", "product_id", "item_id", "item"} {
		fields[name] = itemSetter(rank)
	}
	for _, name := range store.Dimensions {
		fields[name] = setters[name]
	}
	for name, field := range own {
		fields[name] = setters[field]
	}
	return fields
}

// addProperties fills fields from the properties that stand for them. The SDK's own, which begin with a
// dollar, are used up by that. The others stay properties too, where their authors will look for them.
func (in *intake) addProperties(properties *fastjson.Value, fields map[string]setter, internal func(name string) bool) {
	properties.GetObject().Visit(func(key []byte, value *fastjson.Value) {
		name := borrow(key)
		set, isField := fields[name]
		if isField && value.Type() != fastjson.TypeObject {
			set(in, text(value))
		}
		if name != "" && (!isField || name[0] != '$') && (internal == nil || !internal(name)) {
			flatten(&in.event.Props, name, value)
		}
	})
}

// addTraits leaves out what SDKs add by themselves, whose names begin with a dollar.
func (in *intake) addTraits(traits *[]store.Prop, objects ...*fastjson.Value) {
	for _, object := range objects {
		object.GetObject().Visit(func(key []byte, value *fastjson.Value) {
			switch name := borrow(key); {
			case name == "" || strings.HasPrefix(name, "$"):
			case text(value) == "":
				*traits = append(*traits, store.Prop{Name: name})
			default:
				flatten(traits, name, value)
			}
		})
	}
}

// maxJoinedName keeps a long name from being repeated for every key below it.
const maxJoinedName = 200

// flatten joins nested keys with dots, as files do. A list stays JSON text.
func flatten(props *[]store.Prop, name string, value *fastjson.Value) {
	if len(*props) > format.MaxProps { // the event will be rejected
		return
	}
	if value.Type() == fastjson.TypeObject && len(name) < maxJoinedName {
		value.GetObject().Visit(func(key []byte, inner *fastjson.Value) { flatten(props, name+"."+borrow(key), inner) })
	} else if content := text(value); content != "" {
		*props = append(*props, store.Prop{Name: name, Value: content})
	}
}
