package doctor

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/user"
	"path/filepath"
	"syscall"

	"github.com/dustin/go-humanize"
	"golang.org/x/sys/unix"

	"footfall/store/clickhouse"
	"footfall/store/engine"
)

const (
	leastSpace       = 200e6
	comfortableSpace = 2e9
)

// checkDataFolder reports whether the installation may be opened.
func (v *Visit) checkDataFolder() bool {
	const subject = "data folder"
	data := v.Settings.Data
	folder := nearestExisting(data)
	info, err := os.Stat(folder)
	if err == nil && !info.IsDir() {
		err = syscall.ENOTDIR
	} else if err == nil {
		err = unix.Access(folder, unix.R_OK|unix.W_OK|unix.X_OK)
	}
	switch {
	case err != nil:
		v.fault(subject, fmt.Sprintf("cannot write to %s: %v", folder, err),
			"Run as the folder's owner, or choose another with --data.")
		return false
	case folder != data:
		v.ok(subject, data+" does not exist yet, and can be made")
	case !v.checkOwner(info):
		return false
	case info.Mode().Perm()&0o022 != 0:
		v.warn(subject, "other users can write to "+data, "Run: chmod 700 "+data)
	default:
		v.ok(subject, data)
	}
	v.checkSpace(folder)
	return true
}

func nearestExisting(path string) string {
	if _, err := os.Stat(path); errors.Is(err, fs.ErrNotExist) && filepath.Dir(path) != path {
		return nearestExisting(filepath.Dir(path))
	}
	return path
}

// checkOwner looks for what one command under sudo leaves behind: files that the service cannot open.
func (v *Visit) checkOwner(folder fs.FileInfo) bool {
	data, self := v.Settings.Data, uint32(os.Geteuid())
	if owner := ownerOf(folder); self == 0 && owner != 0 {
		v.fault("data folder",
			fmt.Sprintf("%s belongs to %s, who could not open files that root makes in it", data, nameOf(owner)),
			fmt.Sprintf("Run commands as that user: sudo -u %s footfall ...", nameOf(owner)))
		return false
	}
	var foreign string
	_ = filepath.Walk(data+"/", func(path string, info fs.FileInfo, _ error) error { // merges remove files meanwhile
		if info != nil && ownerOf(info) != self && info.Name() != "lost+found" &&
			errors.Is(unix.Access(path, unix.R_OK|unix.W_OK), fs.ErrPermission) {
			foreign = path
			return filepath.SkipAll
		}
		return nil
	})
	if foreign != "" {
		v.fault("data folder", foreign+" belongs to another user",
			fmt.Sprintf("Run: sudo chown -R %s %s", nameOf(self), data))
	}
	return foreign == ""
}

func ownerOf(info fs.FileInfo) uint32 { return info.Sys().(*syscall.Stat_t).Uid }

func nameOf(uid uint32) string {
	if account, err := user.LookupId(fmt.Sprint(uid)); err == nil {
		return account.Username
	}
	return fmt.Sprint(uid)
}

func (v *Visit) checkSpace(folder string) {
	const subject, remedy = "disk space", "Free some space, or move the data folder. Loads and merges need room to work."
	var disk unix.Statfs_t
	err := unix.Statfs(folder, &disk)
	free := disk.Bavail * uint64(disk.Bsize)
	switch finding := humanize.Bytes(free) + " free"; {
	case err != nil:
		v.warn(subject, err.Error(), "Check it with df.")
	case free < leastSpace:
		v.fault(subject, finding, remedy)
	case free < comfortableSpace:
		v.warn(subject, finding, remedy)
	default:
		v.ok(subject, finding)
	}
}

func (v *Visit) checkEngine() bool {
	if v.Settings.ClickHouse.URL == "" {
		library, err := engine.Library()
		return v.check("engine", err, library,
			"Or name its place in "+engine.LibraryVariable+", or use a server through clickhouse.url.")
	}
	if dir := clickhouse.EngineDir(v.Settings.Data); nearestExisting(dir) == dir {
		v.warn("engine", dir+" holds an embedded database, which is not used while clickhouse.url is set",
			"Unset clickhouse.url to see its projects again.")
	}
	return true
}
