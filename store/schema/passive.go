package schema

// IsPassive reports whether events of a name happen to a user without the user doing anything. They make nobody
// active and belong to no session's length.
func IsPassive(name string) bool {
	switch name {
	case "$feature_flag_called", // PostHog
		"$AppStartPassively", "$ABTestTrigger", // Sensors
		"$experiment_started", "$campaign_delivery", "$campaign_received", "$campaign_bounced", // Mixpanel
		"$exposure", "$assignment", "[Experiment] Exposure", "[Experiment] Assignment", // Amplitude
		"Experiment Viewed", "Application Uninstalled", "Push Notification Received", // Segment
		"Push Notification Bounced", "Email Delivered", "Email Bounced",
		"experiment_impression", "app_remove", "notification_receive", "notification_dismiss": // GA4
		return true
	}
	return false
}
