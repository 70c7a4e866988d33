package web

import (
	"footfall/store/privacy"
)

// PrivacyForm is the data of a project's privacy settings.
type PrivacyForm struct {
	*AccessForm
	// Found is what erasing the person who was looked up would remove, or nil.
	Found *privacy.Footprint
}
