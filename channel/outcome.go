package channel

import (
	"crypto/tls"
	"errors"
	"net/http"
	"os"
	"slices"
	"time"

	"footfall/egress"
)

// Result is how an attempt ended.
type Result string

// The results.
const (
	Delivered Result = "delivered"
	// Accepted is all that a workflow of Teams answers. It posts the message later, and may fail to.
	Accepted Result = "accepted"
	Rejected Result = "rejected"
	// Unconfirmed has a status of success, but not the body by which the service confirms a message.
	Unconfirmed Result = "unconfirmed"
	Busy        Result = "busy"
	TimedOut    Result = "timed_out"
	Unreachable Result = "unreachable"
	Untrusted   Result = "untrusted"
	Forbidden   Result = "forbidden"
	NotMade     Result = "not_made"
	NoChannel   Result = "no_webhook"
	NoMail      Result = "no_mail"
	NoAccess    Result = "no_access"
	Cancelled   Result = "cancelled"
)

// Reason is what a service's code of error stands for.
type Reason string

// The reasons.
const (
	WrongSignature Reason = "signature"
	NoKeyword      Reason = "keyword"
	WrongIP        Reason = "ip"
	// Insecure is DingTalk's one code for the three above.
	Insecure   Reason = "security"
	NoBot      Reason = "no_bot"
	WrongKind  Reason = "kind"
	WrongLogin Reason = "login"
)

// Outcome holds no text of the receiver's or of an error, either of which could give the address away.
type Outcome struct {
	Result Result `json:"result,omitempty"`
	// Status is that of HTTP, and Code the service's own or that of SMTP.
	Status int    `json:"status,omitempty"`
	Code   int    `json:"code,omitempty"`
	Reason Reason `json:"reason,omitempty"`
	// Wait is how long the receiver wants to be left alone.
	Wait time.Duration `json:"-"`
}

// Arrived reports whether the receiver has the message.
func (o Outcome) Arrived() bool { return o.Result == Delivered || o.Result == Accepted }

// Failed reports whether something went wrong that somebody could mend.
func (o Outcome) Failed() bool {
	return !o.Arrived() && !slices.Contains([]Result{"", NoChannel, NoAccess, Cancelled}, o.Result)
}

func (o Outcome) mayPass() bool {
	return o.isDown() || o.Result == Busy || o.Result == NotMade ||
		o.Status >= http.StatusInternalServerError || o.Status == http.StatusRequestTimeout
}

func (o Outcome) isDown() bool {
	return o.Result == TimedOut || o.Result == Unreachable || o.Result == Untrusted
}

// failure names an error that left no answer.
func failure(err error) Outcome {
	_, isUntrusted := errors.AsType[*tls.CertificateVerificationError](err)
	switch {
	case errors.Is(err, egress.ErrForbidden):
		return Outcome{Result: Forbidden}
	case isUntrusted:
		return Outcome{Result: Untrusted}
	case os.IsTimeout(err):
		return Outcome{Result: TimedOut}
	}
	return Outcome{Result: Unreachable}
}
