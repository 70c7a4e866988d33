package server

import (
	"net/http"
	"slices"

	"footfall/etl/collect"
)

// dependencies are what handlers need beyond the call and its project.
type dependencies struct {
	accounts   accountHandlers
	keys       *readKeys
	collection *collectHandlers
	uploads    uploadHandlers
	metrics    metricsHandler
}

// allRoutes is the one list of what the server answers.
func allRoutes(d dependencies) []Route {
	return slices.Concat(
		siteRoutes(d.metrics), reportRoutes(), workspaceRoutes(), alertRoutes(), digestRoutes(),
		segmentRoutes(), dictionaryRoutes(),
		dataRoutes(d.uploads, d.collection), settingsRoutes(d.accounts, d.keys), accountRoutes(d.accounts),
		shopRoutes(d.uploads), lookupRoutes(d.uploads), apiRoutes(), sdkRoutes(d.collection))
}

func siteRoutes(metrics metricsHandler) []Route {
	routes := []Route{
		get("/", Viewer, showHome),
		get("/static/:version/*file", Anyone, sendStatic),
		get("/metrics", InstallationAdmin, metrics.send),
	}
	for _, method := range []string{http.MethodGet, http.MethodHead} {
		routes = append(routes,
			Route{Method: method, Path: "/healthz", Access: Anyone, CrossOrigin: true, Handle: answerOK},
			Route{Method: method, Path: "/readyz", Access: Anyone, CrossOrigin: true, Handle: answerIfReady})
	}
	return routes
}

func reportRoutes() []Route {
	return []Route{
		get(inProject, Viewer, showOverview),
		get(inProject+"/:report", Viewer, showReport),
		get(inProject+"/panels/:report", Viewer, showPanel),
		get(inProject+"/live-count", Viewer, showLiveCount),
		get(inProject+"/search", Viewer, searchNames),
		get(inProject+"/search/people", Viewer, searchPeople).showingPeople(),
	}
}

func workspaceRoutes() []Route {
	const dashboard = inProject + "/dashboards/:dashboard"
	return []Route{
		get(inProject+"/saved", Viewer, listSaved),
		get(inProject+"/saved/:saved", Viewer, openSaved),
		get(inProject+"/saved/:saved/view", Viewer, showSaved),
		formRoute("/saved", Editor, saveReport),
		formRoute("/saved/:saved", Editor, saveReport),
		formRoute("/saved/:saved/rename", Editor, renameSaved),
		formRoute("/saved/:saved/delete", Editor, deleteSaved),

		get(inProject+"/dashboards", Viewer, listDashboards),
		get(dashboard, Viewer, showDashboard),
		get(dashboard+"/panels/:saved", Viewer, showDashboardPanel),
		get(dashboard+"/open/:saved", Viewer, openDashboardPanel),
		formRoute("/dashboards", Editor, addDashboard),
		formRoute("/dashboards/:dashboard/delete", Editor, deleteDashboard),
		formRoute("/dashboards/:dashboard/rename", Editor, changingBoard(renameDashboard)),
		formRoute("/dashboards/:dashboard/scope", Editor, changingBoard(keepScope)),
		formRoute("/dashboards/:dashboard/order", Editor, changingBoard(arrangePanels)),
		formRoute("/dashboards/:dashboard/panels", Editor, changingBoard(pinSaved)),
		formRoute("/dashboards/:dashboard/panels/:saved", Editor, changingBoard(changePanel)),
		formRoute("/dashboards/:dashboard/panels/:saved/delete", Editor, changingBoard(removePanel)),
		formRoute("/dashboards/:dashboard/panels/:saved/duplicate", Editor, addingPanel(duplicatePanel)),
		formRoute("/dashboards/:dashboard/panels/:saved/text", Editor, changingBoard(writeCard)),
		formRoute("/dashboards/:dashboard/cards", Editor, addingPanel(addCard)),
		formRoute("/dashboards/:dashboard/duplicate", Editor, duplicateDashboard),

		formRoute("/dashboards/:dashboard/share", Editor, shareDashboard),
		formRoute("/dashboards/:dashboard/revoke", Editor, revokeShare),
		get("/share/:token", Anyone, hideErrorDetails(showShared)),
		get("/share/:token/:panel", Anyone, hideErrorDetails(showSharedPanel)),

		get(inProject+"/notes", Viewer, listNotes),
		formRoute("/notes", Editor, addNote),
		formRoute("/notes/:note/delete", Editor, deleteNote),
	}
}

func alertRoutes() []Route {
	return []Route{
		get(inProject+"/alerts", Member, listAlerts),
		get(inProject+"/alerts/:alert/on/:report", Editor, editFigureAlert),
		get(inProject+"/alerts/:alert/quiet", Editor, editQuietAlert),
		formRoute("/alerts/:alert", Editor, saveAlert),
		formRoute("/alerts/:alert/pause", Editor, pauseAlert),
		formRoute("/alerts/:alert/delete", Editor, deleteAlert),

		get(inProject+channelsPath, ProjectAdmin, listChannels),
		get(inProject+channelsPath+"/:channel", ProjectAdmin, editChannel),
		formRoute(channelsPath+"/:channel", ProjectAdmin, saveChannel),
		formRoute(channelsPath+"/:channel/test", ProjectAdmin, testChannel),
		formRoute(channelsPath+"/:channel/delete", ProjectAdmin, deleteChannel),
		// The first release's forms.
		formRoute("/webhook", ProjectAdmin, setWebhook),
		formRoute("/webhook/test", ProjectAdmin, testChannel),
	}
}

func digestRoutes() []Route {
	return []Route{
		get(inProject+"/digests", Member, listDigests),
		get(inProject+"/digests/preview", Member, previewDigest),
		get(inProject+"/digests/:digest", Editor, editDigest),
		formRoute("/digests/:digest", Editor, saveDigest),
		formRoute("/digests/:digest/send", Editor, sendDigest),
		formRoute("/digests/:digest/pause", Editor, pauseDigest),
		formRoute("/digests/:digest/delete", Editor, deleteDigest),
		formRoute("/digests/:digest/subscription", Member, subscribe),
		get(inProject+"/dashboards/:dashboard/period/:from/:to", Member, openPeriod),
	}
}

func segmentRoutes() []Route {
	return []Route{
		get(inProject+"/segments", Viewer, listSegments).showingPeople(),
		get(inProject+"/segments/new", Editor, showNewSegment),
		get(inProject+"/segments/count", Editor, countDraft),
		get(inProject+"/segments/:segment", Viewer, onSegment(showSegment)).showingPeople(),
		get(inProject+"/segments/:segment/count", Viewer, onSegment(sendCount)).showingPeople(),
		formRoute("/segments", Editor, createSegment),
		formRoute("/segments/:segment", Editor, changingSegment(changeSegment)),
		formRoute("/segments/:segment/delete", Editor, changingSegment(deleteSegment)),
		formRoute("/segments/:segment/leave-out", Editor, changingSegment(leaveOutSegment)),
	}
}

func dictionaryRoutes() []Route {
	const pages, api = inProject + "/dictionary", projectAPI + "/dictionary"
	return slices.Concat([]Route{
		get(pages, Viewer, listEvents),
		get(pages+"/entry", Viewer, showEvent).showingPeople(),
		get(pages+"/properties", Viewer, listProperties).showingPeople(),
		get(pages+"/properties/entry", Viewer, showProperty).showingPeople(),
		formRoute("/dictionary", Editor, saveEventNote),
		formRoute("/dictionary/properties", Editor, savePropertyNote),

		get(api, Viewer, sendDictionary).showingPeople().described(readDictionaryOperation),
		get(api+"/events", Viewer, sendEvents).showingPeople().described(listEventsOperation),
		post(api+"/events", Editor, byAPI(noteEvent)).described(noteEventOperation),
		post(api+"/properties", Editor, byAPI(noteProperty)).described(notePropertyOperation),

		// The first release's pages.
		get(inProject+"/event-names", Viewer, movedTo("/dictionary")),
		get(inProject+"/properties", Viewer, movedTo("/dictionary/properties")).showingPeople(),
		formRoute("/event-names", Editor, saveEventNote),
		formRoute("/properties", Editor, savePropertyType),
	}, customEvents.routes(), savedMetrics.routes(), computedProperties.routes())
}

func dataRoutes(uploads uploadHandlers, collection *collectHandlers) []Route {
	return []Route{
		// The Data page is for editors, since it shows the server's paths and raw lines.
		get(inProject+"/data", Editor, showData),
		get(inProject+"/data/loads", Editor, listLoads),
		get(inProject+"/data/rejects", Editor, listRejects),
		get(inProject+"/data/rejects.csv", Editor, downloadRejects),
		post(inProject+"/data/loads/:number/undo", Editor, undoLoad),
		post(inProject+"/data/uploads", Editor, uploads.receive),
		get(inProject+"/data/uploads/:upload", Editor, uploads.preview),
		post(inProject+"/data/uploads/:upload", Editor, uploads.load),

		get(inProject+"/setup", Editor, showSetup),
		post(inProject+"/setup", ProjectAdmin, createWriteKey),
		get(inProject+"/setup/arrivals", Editor, collection.showArrivals),
	}
}

func shopRoutes(uploads uploadHandlers) []Route {
	return []Route{
		formRoute("/data/shop-loads/:number/undo", Editor, undoShopLoad),
		post(inProject+"/data/uploads/:upload/shop", Editor, uploads.loadShop),
		get(inProject+"/order-settings", Editor, showOrderSettings),
		formRoute("/order-settings", Editor, saveOrderSettings),
	}
}

func lookupRoutes(uploads uploadHandlers) []Route {
	const pages, table = inProject + "/lookups", projectAPI + "/lookups/:lookup"
	return []Route{
		get(pages, Viewer, listLookups).showingPeople(),
		get(pages+"/entry", Viewer, showLookup).showingPeople(),
		formRoute("/lookups/delete", Editor, deleteLookup),
		post(pages+"/uploads", Editor, uploads.receiveLookup),
		post(pages+"/replacing/:lookup", Editor, uploads.receiveLookup),
		get(pages+"/uploads/:upload", Editor, uploads.previewLookup),
		post(pages+"/uploads/:upload", Editor, uploads.loadLookup),

		get(projectAPI+"/lookups", Viewer, sendLookups).showingPeople().described(listLookupsOperation),
		Route{Method: http.MethodPut, Path: table, Access: Editor, Handle: uploads.loadLookupByAPI}.
			described(loadLookupOperation),
		Route{Method: http.MethodDelete, Path: table, Access: Editor, Handle: deleteLookupByAPI}.
			described(deleteLookupOperation),
	}
}

func settingsRoutes(h accountHandlers, keys *readKeys) []Route {
	const settings = inProject + "/settings"
	return []Route{
		get(settings, ProjectAdmin, blank(h.showMembers)),
		post(settings, ProjectAdmin, submitted(h.invite, h.showMembers)),
		post(settings+"/invitations/:id/withdraw", ProjectAdmin, submitted(h.withdrawInvitation, h.showMembers)),
		post(settings+"/members/:id", ProjectAdmin, submitted(h.changeMember, h.showMembers)),
		post(settings+"/public", ProjectAdmin, submitted(switchPublic, h.showMembers)),

		get(settings+"/keys", ProjectAdmin, blank(showAPIKeys)),
		post(settings+"/keys", ProjectAdmin, submitted(createAPIKey, showAPIKeys)),
		post(settings+"/keys/:id/revoke", ProjectAdmin, submitted(keys.revoke, showAPIKeys)),

		get(settings+"/privacy", ProjectAdmin, blank(showPrivacy)),
		post(settings+"/privacy", ProjectAdmin, submitted(savePrivacy, showPrivacy)),
		post(settings+"/privacy/erase", ProjectAdmin, submitted(erasePerson, showPrivacy)),

		get(settings+"/units", ProjectAdmin, blank(showUnitSettings)),
		post(settings+"/units", ProjectAdmin, submitted(saveUnits, showUnitSettings)),

		get(settings+"/project", ProjectAdmin, blank(showProjectSettings)),
		post(settings+"/project", ProjectAdmin, submitted(saveCalendar, showProjectSettings)),
		post(settings+"/project/pages", ProjectAdmin, submitted(savePageParameters, showProjectSettings)),
		post(settings+"/project/delete", ProjectAdmin, submitted(deleteProject(keys), showProjectSettings)),

		get("/projects/new", InstallationAdmin, blank(showNewProject)),
		post("/projects/new", InstallationAdmin, submitted(createProject, showNewProject)),
	}
}

func accountRoutes(h accountHandlers) []Route {
	return []Route{
		get("/sign-in", Anyone, blank(h.showSignIn)),
		post("/sign-in", Anyone, submitted(h.signIn, h.showSignIn)),
		post("/sign-out", SignedIn, submitted(h.signOut, h.showSignIn)),
		get(resetPath, Anyone, blank(showResetRequest)),
		post(resetPath, Anyone, submitted(h.requestReset, showResetRequest)),
		get(oidcPath, Anyone, h.withProvider(startOIDC)),
		get(callbackPath, Anyone, h.withProvider(h.finishOIDC)),
		get(JoinPath+":token", Anyone, blank(h.showJoin)),
		post(JoinPath+":token", Anyone, submitted(h.acceptLink, h.showJoin)),

		get("/account", SignedIn, blank(showOwnAccount)),
		post("/account", SignedIn, submitted(h.renameAccount, showOwnAccount)),
		post("/account/password", SignedIn, submitted(h.changePassword, showOwnAccount)),

		get("/accounts", InstallationAdmin, blank(h.showAccounts)),
		post("/accounts", InstallationAdmin, submitted(h.invite, h.showAccounts)),
		post("/accounts/invitations/:id/withdraw", InstallationAdmin, submitted(h.withdrawInvitation, h.showAccounts)),
		post("/accounts/:id/role", InstallationAdmin, submitted(h.appointAdmin, h.showAccounts)),
		post("/accounts/:id/reset", InstallationAdmin, submitted(h.resetAccount, h.showAccounts)),
		post("/accounts/:id/remove", InstallationAdmin, submitted(h.removeAccount, h.showAccounts)),
	}
}

func apiRoutes() []Route {
	return []Route{
		get("/api/v1/openapi.json", Anyone, sendOpenAPI),
		get(inProject+"/api", Viewer, showAPIReference),
		get(reportsPath+":report", Viewer, sendReport),
		get(reportsPath+":report/fields", Viewer, sendFields).described(listFieldsOperation),
		get(reportsPath+":report/values", Viewer, sendValues).described(listValuesOperation),
		get("/api/v1/projects", Viewer, sendProjects).described(listProjectsOperation),
		get(projectAPI+"/segments", Viewer, sendSegments).showingPeople().described(listSegmentsOperation),
		get(projectAPI+"/properties", Viewer, sendProperties).showingPeople().described(listPropertiesOperation),
		post(projectAPI+"/properties", Editor, setPropertyTypeByAPI).described(setPropertyTypeOperation),
		post(projectAPI+"/erasures", ProjectAdmin, eraseByAPI).described(eraseOperation),

		post("/mcp", ReadKey, answerAssistant),
		get("/mcp", ReadKey, answerAssistant), // clients ask for a stream of events, and expect 405 where there is none
	}
}

// sdkRoutes take events, and give browser SDKs the settings that they fetch first. Those are the same
// for every key, so none is checked.
func sdkRoutes(h *collectHandlers) []Route {
	postHogConfig := sendFixed("application/json", []byte(collect.PostHogConfig))
	routes := []Route{
		post(projectAPI+"/events", WriteKey, h.accept(collect.Lines)).described(sendEventsOperation),
		post("/i/v1/analytics/events", WriteKey, h.accept(collect.PostHogV1)),
		post("/v1/import", WriteKey, h.accept(collect.Segment("batch"))),
		get("/script.js", Anyone, sendFixed("text/javascript", collect.Script)),
		get("/array/:key/config", Anyone, postHogConfig),
		get("/array/:key/config.js", Anyone, sendPostHogScript),
		get("/v1/projects/:key/settings", Anyone, sendSegmentSettings),
	}
	posted := func(protocol *collect.Protocol, paths ...string) {
		for _, path := range paths {
			routes = append(routes, post(path, WriteKey, h.accept(protocol)), post(path+"/", WriteKey, h.accept(protocol)))
		}
	}
	postedOrGot := func(protocol *collect.Protocol, paths ...string) {
		posted(protocol, paths...)
		for _, path := range paths {
			routes = append(routes, get(path, WriteKey, h.accept(protocol)), get(path+"/", WriteKey, h.accept(protocol)))
		}
	}
	posted(collect.PostHog, "/e", "/i/v0/e", "/capture")
	posted(collect.Batch, "/batch")
	posted(collect.Amplitude, "/2/httpapi")
	postedOrGot(collect.AmplitudeIdentify, "/identify")
	postedOrGot(collect.AmplitudeGroupIdentify, "/groupidentify")
	postedOrGot(collect.Mixpanel, "/track", "/import", "/engage", "/groups")
	postedOrGot(collect.Sensors, "/sa", "/sa.gif")
	for _, path := range []string{"/flags", "/decide"} {
		routes = append(routes, post(path, Anyone, postHogConfig), post(path+"/", Anyone, postHogConfig))
	}
	for _, kind := range collect.SegmentKinds {
		accept := h.accept(collect.Segment(kind))
		routes = append(routes, post("/v1/"+kind, WriteKey, accept), post("/v1/"+kind[:1], WriteKey, accept))
	}
	return openToSites(routes)
}
