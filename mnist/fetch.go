package mnist

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"hash/crc32"
	"os"
	"path/filepath"
	"strings"

	"github.com/quern/quern/internal/atomicfile"
)

// load reads the set from the cache, and first fetches what is missing or damaged there.
func (p published) load(ctx context.Context, cache string, notify func(string)) (*Set, error) {
	var arrays [4]array
	sources := p.sources(cache)
	for i, name := range fileNames {
		path := filepath.Join(cache, name)
		data, err := os.ReadFile(path)
		if err != nil || len(data) != p.contents[i].size || crc32.ChecksumIEEE(data) != p.contents[i].crc32 {
			if err == nil {
				notify(path + " is truncated or damaged; fetching it again")
			} else {
				notify("fetching " + path)
			}
			if data, err = p.fetch(ctx, sources, i, path); err != nil {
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

// sources lists where the set's files may be, nearest first.
func (p published) sources(cache string) []*source {
	sources := []*source{folderSource(cache)}
	if p.folder != "" {
		sources = append(sources, folderSource(p.folder))
	}
	if p.module != "" {
		sources = append(sources, moduleSource(p.module))
	}
	for _, url := range p.mirrors {
		sources = append(sources, mirrorSource(url))
	}
	return sources
}

// fetch tries each source for the i-th file, and caches the first copy that is right.
func (p published) fetch(ctx context.Context, sources []*source, i int, path string) ([]byte, error) {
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
