package store

import "slices"

// BuyerIDs says how events name the buyers of a shop.
type BuyerIDs string

// The ways. Orders that come as events need no account.
const (
	ByAccount       BuyerIDs = "account"
	ByAccountOrUser BuyerIDs = "account_or_user"
)

// BuyerIDs says how this shop's buyers are named.
func (s Shop) BuyerIDs() BuyerIDs {
	if s.FromEvents() && slices.Contains(s.EventKinds, "order") {
		return ByAccountOrUser
	}
	return ByAccount
}

// SQL names whoever did an event, as orders name their buyers.
func (b BuyerIDs) SQL() string {
	if b == ByAccountOrUser {
		return "if(account != '', account, user_id)"
	}
	return "account"
}

// UsersSQL selects the users whose events name one of some buyers' keys.
func (b BuyerIDs) UsersSQL(buyers string) string {
	return "SELECT user FROM events WHERE user != 0 AND xxh3(" + b.SQL() + ") IN (" + buyers + ")"
}

// BuyersSQL selects the keys of the buyers whom the events of some users name.
func (b BuyerIDs) BuyersSQL(users string) string {
	return "SELECT xxh3(" + b.SQL() + ") FROM events WHERE user IN (" + users + ") AND " + b.SQL() + " != ''"
}

// Members are some users or some buyers. The two never mix, since a buyer may have no events or several
// devices, and a device's id may equal a stranger's account.
type Members struct {
	Keys []uint64
	// Buyers is empty for users.
	Buyers BuyerIDs
	// Unit names the field of which the members are values, if they are neither.
	Unit string
}
