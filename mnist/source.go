package mnist

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"time"

	"github.com/quern/quern/internal/gomodule"
	"github.com/quern/quern/mnist/internal/reader"
)

// quietest is how long a download may go without a byte. Tests shorten it.
var quietest = 15 * time.Second

// slowestModule is for all of a module's download, which shows no progress.
const slowestModule = 2 * time.Minute

// A source opens a gzipped file by name.
type source struct {
	name string
	open func(ctx context.Context, file string) (io.ReadCloser, error)

	patience time.Duration // how long it may go without a byte
	stalled  bool          // it has gone longer, and is not asked for the other files
}

func folderSource(dir string) *source {
	open := func(_ context.Context, file string) (io.ReadCloser, error) {
		return os.Open(filepath.Join(dir, file))
	}
	return &source{name: dir, open: open, patience: quietest}
}

func moduleSource(module string) *source {
	open := func(ctx context.Context, file string) (io.ReadCloser, error) {
		dir, err := gomodule.Download(ctx, module)
		if err != nil {
			return nil, err
		}
		return os.Open(filepath.Join(dir, "data", file))
	}
	return &source{name: module, open: open, patience: slowestModule}
}

func mirrorSource(url string) *source {
	open := func(ctx context.Context, file string) (io.ReadCloser, error) {
		request, err := http.NewRequestWithContext(ctx, http.MethodGet, url+file, nil)
		if err != nil {
			return nil, err
		}
		request.Header.Set("Accept-Encoding", "identity")
		response, err := http.DefaultClient.Do(request)
		if err != nil {
			return nil, err
		}
		if response.StatusCode != http.StatusOK {
			return nil, errors.Join(errors.New(response.Status), response.Body.Close())
		}
		return response.Body, nil
	}
	return &source{name: url, open: open, patience: quietest}
}

// read returns a file's contents if they are right. A slow source may take any time, as long as it keeps sending.
func (s *source) read(ctx context.Context, file string, want content) ([]byte, error) {
	stall := fmt.Errorf("it sent nothing for %v", s.patience)
	if s.stalled {
		return nil, stall
	}
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	watchdog := time.AfterFunc(s.patience, func() { cancel(stall) })
	defer watchdog.Stop()
	data, err := s.download(ctx, file, want, func() { watchdog.Reset(s.patience) })
	if err != nil && errors.Is(context.Cause(ctx), stall) {
		s.stalled = true
		return nil, stall
	}
	return data, err
}

func (s *source) download(ctx context.Context, file string, want content, progress func()) ([]byte, error) {
	body, err := s.open(ctx, file)
	if err != nil {
		return nil, err
	}
	defer body.Close()
	contents, err := reader.Unwrap(watchedReader{body, progress}, int64(want.size))
	if err != nil {
		return nil, err
	}
	data, err := io.ReadAll(io.LimitReader(contents, int64(want.size)+1))
	if err != nil {
		return nil, reader.Explain(err)
	}
	if fmt.Sprintf("%x", sha256.Sum256(data)) != want.sha256 {
		return nil, errors.New("its SHA-256 is not the published file's")
	}
	return data, nil
}

type watchedReader struct {
	io.Reader
	progress func()
}

func (w watchedReader) Read(p []byte) (int, error) {
	defer w.progress()
	return w.Reader.Read(p)
}
