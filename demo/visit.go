package demo

import (
	"strconv"
	"time"
)

// event is one line of the demo's log.
type event struct {
	Time        time.Time `json:"time"`
	User        string    `json:"user"`
	Event       string    `json:"event"`
	Account     string    `json:"account,omitempty"`
	Page        string    `json:"page,omitempty"`
	Item        string    `json:"item,omitempty"`
	Value       float64   `json:"value,omitempty"`
	Platform    string    `json:"platform"`
	OS          string    `json:"os"`
	OSVersion   string    `json:"os_version,omitempty"`
	Version     string    `json:"version"`
	Channel     string    `json:"channel"`
	Country     string    `json:"country"`
	Region      string    `json:"region"`
	City        string    `json:"city"`
	DeviceBrand string    `json:"device_brand,omitempty"`
	DeviceModel string    `json:"device_model,omitempty"`
	Browser     string    `json:"browser,omitempty"`
	Position    int       `json:"pos_id,omitempty"`
	Message     string    `json:"msg,omitempty"`
	OrderID     string    `json:"order_id,omitempty"`
	Campaign    string    `json:"utm_campaign,omitempty"`
	Experiment  string    `json:"Experiment name,omitempty"`
	Variant     string    `json:"Variant name,omitempty"`
	// The rest show the types that properties can have.
	SignedIn  bool     `json:"signed_in"`
	Brand     string   `json:"brand,omitempty"`
	ListPrice float64  `json:"list_price,omitempty"`
	Tags      []string `json:"tags,omitempty"`
	DeliverBy string   `json:"deliver_by,omitempty"`
}

// visit is one user's walk through the app.
type visit struct {
	*simulation
	user    *user
	day     int
	clock   time.Time
	page    string
	product product
	cart    []product
	// campaign goes with the first page view.
	campaign string
}

func (s *simulation) visit(u *user, day, hour int, first bool) {
	start := s.firstDay.AddDate(0, 0, day).Add(time.Duration(hour)*time.Hour + time.Duration(s.random.IntN(3600_000))*time.Millisecond)
	v := &visit{simulation: s, user: u, day: day, clock: start}
	v.chooseCampaign(first)
	if u.device.platform != "web" {
		if first {
			v.log(event{Event: "install"})
		}
		v.log(event{Event: "app_start"})
	}
	for v.page = draw(s.random, entryPages); v.page != leave && v.clock.Before(s.now); {
		v.page = v.view()
	}
}

// log records an event of this visit, unless it is still to come.
func (v *visit) log(e event) {
	u := v.user
	e.Time, e.User, e.Account, e.Page = v.clock, u.id, u.account, v.page
	e.Platform, e.OS, e.OSVersion, e.Version = u.device.platform, u.device.os, u.device.osVersion, u.versionOn(v.day)
	e.DeviceBrand, e.DeviceModel, e.Browser = u.device.brand, u.device.model, u.device.browser
	e.Channel, e.Country, e.Region, e.City = u.channel.name, u.place.country, u.place.region, u.place.city
	e.SignedIn = u.account != ""
	if p := v.product; e.Item == p.name && e.Item != "" {
		e.Brand, e.ListPrice, e.Tags = p.brand, float64(p.cents)/100, []string{p.department, p.shelf}
	}
	if v.clock.Before(v.now) {
		v.events = append(v.events, e)
	}
}

// pause lets about so many seconds pass.
func (v *visit) pause(seconds float64) {
	v.clock = v.clock.Add(time.Duration((0.3+v.random.ExpFloat64()*0.7)*seconds*1000) * time.Millisecond)
}

// view shows the current page, does what is done there, and returns the next.
func (v *visit) view() string {
	viewed := event{Event: "page_view", Campaign: v.campaign}
	if v.campaign = ""; v.page == "good_detail" {
		v.product = draw(v.random, products)
		viewed.Item = v.product.name
	}
	v.log(viewed)
	if v.chance(0.008) {
		v.log(event{Event: "error", Message: draw(v.random, everydayErrors)})
	}
	switch v.page {
	case "home":
		for position := range 1 + v.random.IntN(3) {
			v.product = draw(v.random, products)
			v.log(event{Event: "impression", Item: v.product.name, Position: position + 1})
		}
	case "offers":
		v.pause(6)
		v.claimCoupon()
	case "good_detail":
		if v.consider() {
			return "cart"
		}
	case "checkout":
		return v.checkOut()
	}
	v.pause(22)
	return draw(v.random, nextPages[v.page])
}

// consider reports whether the product went into the cart.
func (v *visit) consider() bool {
	v.log(event{Event: "view_item", Item: v.product.name})
	v.showShareButton()
	v.pause(25)
	if v.chance(0.07) {
		v.signIn()
		v.log(event{Event: "favor_add", Item: v.product.name, Value: 2})
		v.shop.add("favor_info", v.clock, v.user.account, skuOf(v.product), 0, v.clock)
	} else if v.chance(0.025) {
		v.log(event{Event: "share", Item: v.product.name, Value: 3})
	}
	if !v.chance(0.15 * v.user.channel.quality) {
		return false
	}
	v.signIn()
	v.cart = append(v.cart, v.product)
	v.log(event{Event: "cart_add", Item: v.product.name, Value: 1})
	v.shop.add("cart_info", v.clock, v.user.account, skuOf(v.product), money(v.product.cents), 1, v.product.name, v.clock)
	v.pause(3)
	return true
}

func (v *visit) signIn() {
	if v.user.account == "" {
		v.user.account = strconv.Itoa(v.shop.add("user_info", v.clock, 1+v.random.IntN(3), v.clock))
		v.log(event{Event: "sign_up"})
	}
}

func (v *visit) checkOut() string {
	v.log(event{Event: "checkout"})
	v.pause(70)
	if !v.chance(0.78) {
		return leave
	}
	broken := v.user.device.os == brokenOS && v.user.versionOn(v.day) == brokenVersion && v.chance(0.85)
	paid := !broken && v.chance(0.9)
	id, cents := v.placeOrder(paid)
	if broken {
		v.log(event{Event: "error", Message: "Payment sheet failed to open"})
	}
	if !paid {
		return leave
	}
	deliverBy := v.clock.AddDate(0, 0, 2+id%4).Format(time.DateOnly)
	v.log(event{Event: "purchase", Value: float64(cents) / 100, OrderID: strconv.Itoa(id), DeliverBy: deliverBy})
	v.pause(2)
	v.cart = nil
	return "thank_you"
}
