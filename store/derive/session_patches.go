package derive

import (
	"fmt"
	"slices"

	"footfall/calendar"
	"footfall/store/clickhouse"
)

// A patch holds the rows of a few users on a day, under a build number that has firstPatch added. It counts if its
// run is published and later than that of the day's build, and then replaces those users' earlier rows of the day.
const firstPatch = 1 << 62

func (r RunNumber) patch(day calendar.Day) uint64 { return firstPatch + r.Build(day) }

// patchesOf returns the condition for the patches that count in a range of days, which is empty if there are none,
// and an expression for the build that such a patch amends.
func (m *SessionManifest) patchesOf(from, to calendar.Day) (patches, amended string) {
	var days []calendar.Day
	for day, built := range m.days {
		if built.patches > 0 && from <= day && day <= to {
			days = append(days, day)
		}
	}
	if days == nil {
		return "", ""
	}
	slices.Sort(days)
	builds := make([]uint64, len(days))
	for i, day := range days {
		builds[i] = m.Builds[day]
	}
	amended = fmt.Sprintf("transform(toUInt16(day), %s, %s, toUInt64(%d))",
		clickhouse.NumberList(days), clickhouse.NumberList(builds), uint64(firstPatch))
	return fmt.Sprintf("day BETWEEN %s AND %s AND build BETWEEN %d AND %d", days[0].SQL(), days[len(days)-1].SQL(),
		uint64(firstPatch), (m.Run+1).patch(0)-1), amended
}

// Current is the condition for the published rows of session_rows or user_hours on a range of days.
func (m *SessionManifest) Current(from, to calendar.Day) string {
	built := m.Manifest.Current(from, to)
	patches, amended := m.patchesOf(from, to)
	if patches == "" {
		return built
	}
	// One set names both the latest patch of a user's day, which is read, and the build's rows, which are not.
	return fmt.Sprintf(`(%s OR %s) AND (build >= %d) = (bitXor(user, build) IN (
		SELECT arrayJoin([bitXor(user, max(build)), bitXor(user, %s AS amended)]) FROM session_patches
		WHERE %[2]s AND build - %[3]d > amended GROUP BY day, user))`, built, patches, uint64(firstPatch), amended)
}

// Divide is Manifest.Complete for user_hours.
func (m *SessionManifest) Divide(from, to calendar.Day) (built, rest string) {
	return m.Complete(m.Current(from, to), slices.Concat(m.Rewritten, m.Moved), from, to)
}

// DivideDays is Divide for readers who need all rows of a day from one table.
func (m *SessionManifest) DivideDays(from, to calendar.Day) (built, changed string) {
	return m.Complete(m.Current(from, to), m.Changed, from, to)
}

// CurrentSums is Current for hour_sums, where every patch adds to the rows before it.
func (m *SessionManifest) CurrentSums(from, to calendar.Day) string {
	built := m.Manifest.Current(from, to)
	patches, amended := m.patchesOf(from, to)
	if patches == "" {
		return built
	}
	return fmt.Sprintf("(%s OR %s AND build - %d > %s)", built, patches, uint64(firstPatch), amended)
}

// DivideSums is DivideDays for hour_sums.
func (m *SessionManifest) DivideSums(from, to calendar.Day) (built, changed string) {
	return m.Complete(m.CurrentSums(from, to), m.Changed, from, to)
}
