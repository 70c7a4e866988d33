package format

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
	"time"

	"footfall/etl/jsontree"
)

// isMixpanelProfile recognises a profile, a change to one, and a page of them as the Query API gives it.
func isMixpanelProfile(item jsontree.Tree) bool {
	if results := item.Get("results"); results.Is(jsontree.Array) && len(results) > 1 {
		item = results[1:]
	}
	return !hasKey(item, "event", "event_name") && (hasKey(item, "$distinct_id") ||
		hasKey(item, "distinct_id") && hasKey(item.Get("properties"), "$last_seen"))
}

// mixpanelReserved are the properties of a profile that are the user's, although they begin with a dollar.
var mixpanelReserved = strings.Fields(
	"$name $first_name $last_name $email $phone $created $city $region $country_code $timezone")

func mixpanelTraitName(name string) string {
	if slices.Contains(mixpanelReserved, name) {
		return name[1:]
	}
	return name
}

func mixpanelTraitVocabulary(words *vocabulary) *vocabulary {
	return &vocabulary{func(name string) binding { return words.bind(mixpanelTraitName(name)) }}
}

var mixpanelTraits, mixpanelTraitsOnce = mixpanelTraitVocabulary(traits), mixpanelTraitVocabulary(traitsOnce)

func mixpanelProfiles(c *call, item jsontree.Tree) error {
	if !item.Get("results").Is(jsontree.Array) {
		return mixpanelProfile(c, item)
	}
	for i, profile := range slices.Collect(item.Get("results").All()) {
		if i > 0 {
			c.next()
			c.Time = time.Time{}
		}
		if err := mixpanelProfile(c, profile); err != nil {
			return err
		}
	}
	return nil
}

func mixpanelProfile(c *call, item jsontree.Tree) error {
	whole := c.open(item.Get("$properties"))
	if whole == nil {
		whole = c.open(item.Get("properties"))
	}
	if whole == nil && c.live.Envelope == nil && !hasKey(item, "$set", "$set_once", "$unset", "$append") {
		whole = item // the row of a table
	}
	c.setTime(cmp.Or(item.Text("$time"), whole.Text("$last_seen")))
	c.read(mixpanelTraits, whole, item.Get("$set"))
	c.read(mixpanelTraitsOnce, item.Get("$set_once"))
	for name := range item.Get("$unset").All() {
		c.unsetTrait(mixpanelTraitName(name.Text()))
	}
	if kind := item.Text("$group_key"); kind != "" {
		return c.describeGroup(kind, item.Text("$group_id"))
	}
	charges := slices.Collect(c.open(whole.Get("$transactions")).All())
	if charge := item.Get("$append", "$transactions"); charge != nil {
		charges = append(charges, charge)
	} else if whole == nil && !hasKey(item, "$set", "$set_once", "$unset") {
		return errOperation
	}
	user := cmp.Or(item.Text("$user_id"), mixpanelID(cmp.Or(item.Text("$distinct_id"), item.Text("distinct_id"))))
	c.User, c.Anonymous = user, user
	if item.Text("$user_id") != "" {
		c.Anonymous = cmp.Or(item.Text("$device_id"), user)
	}
	err, equal := c.identify(), map[string]int{}
	for place := 0; err == nil && place < len(charges); place++ {
		c.next()
		c.User, c.Anonymous, c.Name = user, user, "$transaction"
		c.setTime(charges[place].Text("$time"))
		if c.read(mixpanelProperties, charges[place]); charges[place].Text("$time") != "" {
			c.setID("charge", user, strconv.FormatInt(c.Time.Unix(), 10), strconv.FormatInt(c.Value, 10))
			if equal[c.ID]++; equal[c.ID] > 1 {
				c.ID += "/" + strconv.Itoa(equal[c.ID])
			}
		}
		err = c.track()
	}
	return err
}
