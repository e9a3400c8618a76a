package mnist

import (
	"context"
	"errors"
	"fmt"
	"hash/crc32"
	"os"
	"path/filepath"
	"strings"

	"github.com/quern/quern/internal/atomicfile"
	"github.com/quern/quern/mnist/internal/reader"
)

// read reads the set from the cache, and first fetches what is missing or damaged there.
func (p published) read(ctx context.Context, cache string, notify func(string)) (train, test reader.Part, err error) {
	var files [len(fileNames)][]byte
	sources := p.sources(cache)
	for i, name := range fileNames {
		path := filepath.Join(cache, name)
		files[i], err = os.ReadFile(path)
		switch {
		case err != nil:
			notify("fetching " + path)
		case len(files[i]) != p.contents[i].size || crc32.ChecksumIEEE(files[i]) != p.contents[i].crc32:
			notify(path + " is truncated or damaged; fetching it again")
		default:
			continue
		}
		if files[i], err = p.fetch(ctx, sources, i, path); err != nil {
			return reader.Part{}, reader.Part{}, err
		}
	}
	train, trainErr := reader.FromIDX(files[0], files[1])
	test, testErr := reader.FromIDX(files[2], files[3])
	return train, test, errors.Join(trainErr, testErr)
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
	return nil, fmt.Errorf("cannot fetch %s.gz, which you can put in %s yourself (%s)",
		fileNames[i], filepath.Dir(path), strings.Join(failures, "; "))
}
