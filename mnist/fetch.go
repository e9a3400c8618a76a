package mnist

import (
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"github.com/quern/quern/internal/atomicfile"
)

const fetchTimeout = 10 * time.Minute

// load reads the set from the cache, and first fetches what is missing or damaged there.
func (p published) load(ctx context.Context, cache string, notify func(string)) (*Set, error) {
	var arrays [4]array
	for i, name := range fileNames {
		path := filepath.Join(cache, name)
		data, err := os.ReadFile(path)
		if err != nil || len(data) != p.contents[i].size || crc32.ChecksumIEEE(data) != p.contents[i].crc32 {
			if err == nil {
				notify(path + " is truncated or damaged; fetching it again")
			} else {
				notify("fetching " + path)
			}
			if data, err = p.fetch(ctx, i, path); err != nil {
				return nil, err
			}
		}
		header := bytes.NewReader(data)
		if arrays[i], err = readIDXHeader(header); err != nil {
			return nil, fmt.Errorf("%s: %w", path, err)
		}
		arrays[i].data = data[len(data)-header.Len():]
	}
	train, trainErr := newPart(arrays[0], &arrays[1])
	test, testErr := newPart(arrays[2], &arrays[3])
	if err := errors.Join(trainErr, testErr); err != nil {
		return nil, err
	}
	return newSet(p.name, train, test)
}

// A source opens a gzipped file by name.
type source struct {
	name string
	open func(ctx context.Context, file string) (io.ReadCloser, error)
}

func folderSource(dir string) source {
	return source{dir, func(_ context.Context, file string) (io.ReadCloser, error) { return os.Open(filepath.Join(dir, file)) }}
}

func moduleSource(module string) source {
	return source{module, func(ctx context.Context, file string) (io.ReadCloser, error) {
		cmd := exec.CommandContext(ctx, "go", "mod", "download", "-json", module)
		cmd.Dir = os.TempDir() // away from any go.mod
		out, err := cmd.Output()
		var download struct{ Dir, Error string }
		if json.Unmarshal(out, &download) == nil && download.Error != "" {
			err = errors.New(download.Error)
		}
		if err != nil {
			return nil, err
		}
		return os.Open(filepath.Join(download.Dir, "data", file))
	}}
}

func mirrorSource(url string) source {
	return source{url, func(ctx context.Context, file string) (io.ReadCloser, error) {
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
	}}
}

// fetch tries each source for the i-th file, and caches the first copy that is right.
func (p published) fetch(ctx context.Context, i int, path string) ([]byte, error) {
	sources := []source{folderSource(filepath.Dir(path))}
	if p.folder != "" {
		sources = append(sources, folderSource(p.folder))
	}
	if p.module != "" {
		sources = append(sources, moduleSource(p.module))
	}
	for _, url := range p.mirrors {
		sources = append(sources, mirrorSource(url))
	}
	var failures []string
	for _, s := range sources {
		data, err := s.read(ctx, fileNames[i]+".gz", p.contents[i])
		switch {
		case err == nil:
			if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
				return nil, err
			}
			return data, atomicfile.Write(path, data)
		case ctx.Err() != nil:
			return nil, context.Cause(ctx)
		case !errors.Is(err, os.ErrNotExist):
			failures = append(failures, fmt.Sprintf("%s: %v", s.name, err))
		}
	}
	return nil, fmt.Errorf("cannot fetch %s.gz, which you can put in %s yourself (%s)", fileNames[i], filepath.Dir(path), strings.Join(failures, "; "))
}

func (s source) read(ctx context.Context, file string, want content) ([]byte, error) {
	ctx, cancel := context.WithTimeout(ctx, fetchTimeout)
	defer cancel()
	body, err := s.open(ctx, file)
	if err != nil {
		return nil, err
	}
	defer body.Close()
	contents, _, err := unwrap(body, int64(want.size))
	if err != nil {
		return nil, err
	}
	data, err := io.ReadAll(io.LimitReader(contents, int64(want.size)+1))
	if err != nil {
		return nil, explain(err)
	}
	if fmt.Sprintf("%x", sha256.Sum256(data)) != want.sha256 {
		return nil, errors.New("its SHA-256 is not the published file's")
	}
	return data, nil
}
