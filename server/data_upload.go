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
)

const (
	maxUpload = 1 << 30
	// uploadLife is how long a file waits to be loaded, and how long loading it may take.
	uploadLife = 2 * time.Hour
)

func init() {
	Register(
		Route{Method: http.MethodPost, Path: "/p/:project/data/uploads", Access: Editor, Handle: receiveUpload},
		Route{Method: http.MethodGet, Path: "/p/:project/data/uploads/:upload", Access: Editor, Handle: previewUpload},
		Route{Method: http.MethodPost, Path: "/p/:project/data/uploads/:upload", Access: Editor, Handle: loadUpload},
	)
	OnStart(func(s *Server) error {
		s.sweepUploads()
		return nil
	})
}

func (s *Server) uploadFolder() string { return filepath.Join(s.Store.Config.Data, "uploads") }

func (s *Server) sweepUploads() {
	entries, _ := os.ReadDir(s.uploadFolder())
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil && time.Since(info.ModTime()) > uploadLife {
			os.Remove(filepath.Join(s.uploadFolder(), entry.Name()))
		}
	}
}

// uploadPath ties an upload to its project.
func (c *Call) uploadPath(id string) string {
	return filepath.Join(c.Server.uploadFolder(), c.Project.Database+"-"+url.PathEscape(id))
}

func (c *Call) upload() (path string, err error) {
	path = c.uploadPath(c.Param("upload"))
	if _, err := os.Stat(path); err != nil {
		return "", Refuse(http.StatusNotFound, "This file has been loaded, or has waited too long. Choose it again on the Data page.")
	}
	return path, nil
}

// receiveUpload keeps the request's body, and answers with the address of its preview.
func receiveUpload(c *Call) error {
	c.Server.sweepUploads()
	if c.Request.ContentLength > maxUpload {
		return &http.MaxBytesError{Limit: maxUpload}
	}
	if err := os.MkdirAll(c.Server.uploadFolder(), 0o700); err != nil {
		return err
	}
	id := rand.Text()
	file, err := os.Create(c.uploadPath(id))
	if err != nil {
		return err
	}
	_, err = io.Copy(file, http.MaxBytesReader(c.Writer, c.Request.Body, maxUpload))
	if err = errors.Join(err, file.Close()); err != nil {
		return errors.Join(err, os.Remove(file.Name()))
	}
	time.AfterFunc(uploadLife+time.Minute, c.Server.sweepUploads)
	query := url.Values{"name": {cmp.Or(c.Query("name"), "upload")}}
	c.JSON(http.StatusCreated, map[string]string{"url": c.Page().ProjectURL("/data/uploads/"+id) + "?" + query.Encode()})
	return nil
}

type uploadResult struct {
	etl.Summary
	Notes    []string
	Problem  string
	Overlaps bool
}

// loadUpload answers with lines of JSON: the share that is done, and at last the result as HTML.
func loadUpload(c *Call) error {
	path, err := c.upload()
	if err != nil {
		return err
	}
	c.Header("Content-Type", "application/x-ndjson")
	c.Header("X-Accel-Buffering", "no")
	send := func(key string, value any) {
		_ = json.NewEncoder(c.Writer).Encode(map[string]any{key: value}) // the load goes on without its reader
		c.Writer.Flush()
	}
	var result uploadResult
	options := uploadOptions(c.Request.URL.Query())
	options.Progress = func(done, total int64) { send("share", float64(done)/float64(max(total, 1))) }
	options.Notify = func(note string) { result.Notes = append(result.Notes, note) }

	// Closing the page must not leave half a file in the reports.
	ctx, cancel := context.WithTimeout(context.WithoutCancel(c.Ctx()), uploadLife)
	defer cancel()
	result.Summary, err = etl.Load(ctx, c.Project, []string{path}, options)
	if overlap, ok := errors.AsType[etl.Overlap](err); ok {
		result.Problem, result.Overlaps = overlap.Cause, true
	} else if fault, ok := errors.AsType[etl.FileError](err); ok {
		result.Problem = explainUpload(c.Page(), fault)
	} else if err != nil {
		problem := c.note(err)
		result.Problem = c.Page().T(problem.Message, problem.Args...)
	} else {
		os.Remove(path)
	}
	c.Page().Data = result
	html, err := c.Page().Render("data-result", c.Page())
	send("html", html)
	return err
}
