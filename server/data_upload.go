package server

import (
	"cmp"
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"time"

	"footfall/etl"
	"footfall/etl/shop"
	"footfall/web"
)

const (
	maxUpload = 1 << 30
	// uploadLife is how long a file waits to be loaded, and how long loading it may take.
	uploadLife = 2 * time.Hour
)

// uploadHandlers keep files in a folder between their upload and their load.
type uploadHandlers struct{ folder string }

func (h uploadHandlers) sweep() {
	entries, _ := os.ReadDir(h.folder)
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil && time.Since(info.ModTime()) > uploadLife {
			os.Remove(filepath.Join(h.folder, entry.Name()))
		}
	}
}

// path ties an upload to its project.
func (h uploadHandlers) path(c *Call, id string) string {
	return filepath.Join(h.folder, c.Project.Database+"-"+url.PathEscape(id))
}

func (h uploadHandlers) find(c *Call) (path string, err error) {
	path = h.path(c, c.Param("upload"))
	if _, err := os.Stat(path); err != nil {
		return "", Refuse(http.StatusNotFound,
			"This file has been loaded, or has waited too long. Choose it again on the Data page.")
	}
	return path, nil
}

// keep stores the request's body, and returns the upload's id.
func (h uploadHandlers) keep(c *Call) (string, error) {
	h.sweep()
	if c.Request.ContentLength > maxUpload {
		return "", &http.MaxBytesError{Limit: maxUpload}
	}
	if err := os.MkdirAll(h.folder, 0o700); err != nil {
		return "", err
	}
	id := rand.Text()
	file, err := os.Create(h.path(c, id))
	if err != nil {
		return "", err
	}
	_, err = io.Copy(file, http.MaxBytesReader(c.Writer, c.Request.Body, maxUpload))
	if err = errors.Join(err, file.Close()); err != nil {
		return "", errors.Join(err, os.Remove(file.Name()))
	}
	time.AfterFunc(uploadLife+time.Minute, h.sweep)
	return id, nil
}

// receive keeps the request's body, and answers with the address of its preview.
func (h uploadHandlers) receive(c *Call) error {
	id, err := h.keep(c)
	if err != nil {
		return err
	}
	values := url.Values{"name": {cmp.Or(c.Query("name"), "upload")}}
	if shop.TablesIn(h.path(c, id), c.Query("name")) != nil {
		values.Set("as", "shop")
	}
	c.JSON(http.StatusCreated, map[string]string{
		"url": c.Page().ProjectURL("/data/uploads/"+id) + "?" + values.Encode(),
	})
	return nil
}

// load answers with lines of JSON: the share that is done, and at last the result as HTML.
func (h uploadHandlers) load(c *Call) error {
	path, err := h.find(c)
	if err != nil {
		return err
	}
	send := startJSONLines(c)
	var result web.UploadResult
	options := uploadOptions(c.Request.URL.Query())
	options.Progress = func(done, total int64) { send("share", float64(done)/float64(max(total, 1))) }
	options.Notify = func(note string) { result.Notes = append(result.Notes, note) }

	// Closing the page must not leave half a file in the reports.
	ctx, cancel := context.WithTimeout(context.WithoutCancel(c.Ctx()), uploadLife)
	defer cancel()
	result.Summary, err = etl.Load(ctx, c.Project, []string{path}, options)
	if overlap, ok := errors.AsType[etl.Overlap](err); ok {
		result.Overlap = &overlap
	} else if fault, ok := errors.AsType[etl.FileError](err); ok {
		result.Problem = web.ExplainUpload(c.Page(), fault)
	} else if err != nil {
		problem := explainAndLog(c, err)
		result.Problem = c.Page().T(problem.Message, problem.Args...)
	} else {
		os.Remove(path)
	}
	c.Page().Data = result
	html, err := c.Page().Render("data-result", c.Page())
	send("html", html)
	return err
}

// startJSONLines returns the function that sends a line with one member.
func startJSONLines(c *Call) func(key string, value any) {
	c.Header("Content-Type", "application/x-ndjson")
	c.Header("X-Accel-Buffering", "no")
	return func(key string, value any) {
		_ = json.NewEncoder(c.Writer).Encode(map[string]any{key: value}) // a load goes on without its reader
		c.Writer.Flush()
	}
}
