package assistant

import (
	"encoding/json"
	"fmt"
	"maps"
	"net/url"
	"slices"
	"strings"

	"footfall/query"
)

// nested is the argument of run_report that holds the report's own.
const nested = "parameters"

// read turns a call's arguments into the API's query string, so that a report checks them as it does there.
func (t tool) read(arguments []byte) (url.Values, error) {
	var given object
	if len(arguments) > 0 && decode(arguments, &given) != nil {
		return nil, query.Problemf("The arguments must be a JSON object.")
	}
	values := url.Values{}
	if t.schema["properties"].(object)[nested] != nil {
		inner, isObject := given[nested].(object)
		if !isObject && given[nested] != nil {
			return nil, query.Invalid(nested, `must be an object such as {"days":7}`)
		}
		delete(given, nested)
		if err := addValues(values, inner); err != nil {
			return nil, err
		}
	}
	if err := addValues(values, given); err != nil {
		return nil, err
	}
	return values, t.check(values)
}

// check looks for required arguments, and for stray ones unless a report will judge them.
func (t tool) check(values url.Values) error {
	known := t.schema["properties"].(object)
	if t.schema["additionalProperties"] == false {
		for _, name := range slices.Sorted(maps.Keys(values)) {
			schema, declared := known[name].(object)
			if !declared {
				return query.Invalid(name, "unknown parameter; %s takes %s", t.name,
					strings.Join(slices.Sorted(maps.Keys(known)), ", "))
			}
			if len(values[name]) > 1 && schema["type"] != "array" {
				return query.Invalid(name, "takes one value, not a list")
			}
		}
	}
	required, _ := t.schema["required"].([]string)
	for _, name := range required {
		if !values.Has(name) {
			return query.Invalid(name, "is missing. %s", known[name].(object)["description"])
		}
	}
	return nil
}

// addValues takes one value for a list of one, and null or "" for no value, as models often send them.
func addValues(values url.Values, arguments object) error {
	for name, argument := range arguments {
		list, isList := argument.([]any)
		if !isList {
			list = []any{argument}
		}
		for _, value := range list {
			switch value.(type) {
			case nil:
			case string, json.Number, bool:
				if value != "" {
					values.Add(name, fmt.Sprint(value))
				}
			default:
				return query.Invalid(name, `takes text, a number, true or false, or a list of those. `+
					`A filter is text such as "os:eq:ios"`)
			}
		}
	}
	return nil
}

// argumentsOf is the reverse, for a call that the assistant may go on with.
func argumentsOf(values url.Values) object {
	arguments := object{}
	for name, list := range values {
		if len(list) > 1 {
			arguments[name] = list
		} else if values.Get(name) != "" {
			arguments[name] = list[0]
		}
	}
	return arguments
}
