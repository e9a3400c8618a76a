package mnist

import (
	"context"
	"crypto/sha256"
	"fmt"
	"hash/crc32"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"reflect"
	"sync/atomic"
	"testing"
	"time"
)

// onLoopback is the sample as a published set, on mirrors that serve the given folders.
func onLoopback(t *testing.T, mirrors ...files) published {
	p := published{}
	for i, name := range fileNames {
		data := []byte(idxSet(same, same)[name])
		p.contents[i] = content{len(data), crc32.ChecksumIEEE(data), fmt.Sprintf("%x", sha256.Sum256(data))}
	}
	for _, f := range mirrors {
		server := httptest.NewServer(http.FileServer(http.Dir(f.write(t))))
		t.Cleanup(server.Close)
		p.mirrors = append(p.mirrors, server.URL+"/")
	}
	return p
}

func mirror(form func(string) string) files {
	return idxSet(func(s string) string { return s + ".gz" }, form)
}

func TestFetchCachesOnlyWhatIsRight(t *testing.T) {
	bad := []files{
		{},
		mirror(func(string) string { return "<html>Forbidden</html>" }),
		mirror(func(s string) string { return gzipped(s)[:30] }),
		mirror(func(s string) string { return gzipped(s[:len(s)-1] + "x") }),
	}
	cache := t.TempDir()
	notices := 0
	count := func(string) { notices++ }
	_, _, err := onLoopback(t, bad...).read(t.Context(), cache, count)
	wantError(t, err, fileNames[0], "404", "HTML", "truncated", "SHA-256")
	if len(must(os.ReadDir(cache))) > 0 {
		t.Error("a failed fetch left files in the cache")
	}

	good := onLoopback(t, append(bad, mirror(gzipped))...)
	check := func(p published, wantNotices int) {
		t.Helper()
		notices = 0
		set, _, err := p.read(t.Context(), cache, count)
		if err != nil || !reflect.DeepEqual(set.Bytes, sample(6).Pixels) || notices != wantNotices {
			t.Errorf("got %+v and %v after %d fetches, want %d", set, err, notices, wantNotices)
		}
	}
	check(good, 4)
	check(onLoopback(t), 0)
	damaged := []byte(idxImages(sample(6)))
	damaged[40]++
	must(0, os.WriteFile(filepath.Join(cache, fileNames[0]), damaged, 0o666))
	check(good, 1)
}

func TestStalledMirrorsAreLeftAndSlowOnesAwaited(t *testing.T) {
	defer func(usual time.Duration) { quietest = usual }(quietest)
	quietest = 500 * time.Millisecond
	p := onLoopback(t)
	contents := mirror(gzipped)
	serve := func(handler http.HandlerFunc) {
		server := httptest.NewServer(handler)
		t.Cleanup(server.Close)
		p.mirrors = append(p.mirrors, server.URL+"/")
	}
	var stalls atomic.Int32
	for _, sent := range []int{0, 20} {
		serve(func(w http.ResponseWriter, r *http.Request) {
			stalls.Add(1)
			if sent > 0 {
				must(w.Write([]byte(contents[r.URL.Path[1:]][:sent])))
				w.(http.Flusher).Flush()
			}
			<-r.Context().Done()
		})
	}
	serve(func(w http.ResponseWriter, r *http.Request) {
		file := []byte(contents[r.URL.Path[1:]])
		if r.URL.Path[1:] == fileNames[0]+".gz" {
			for range 30 {
				must(w.Write(file[:1]))
				w.(http.Flusher).Flush()
				file = file[1:]
				time.Sleep(quietest / 20)
			}
		}
		must(w.Write(file))
	})
	ctx, cancel := context.WithTimeout(t.Context(), 30*time.Second)
	defer cancel()
	if _, _, err := p.read(ctx, t.TempDir(), func(string) {}); err != nil || stalls.Load() != 2 {
		t.Errorf("got %v after %d requests that stalled, want one for each such mirror", err, stalls.Load())
	}
}

func TestTheGoCommandIsQuoted(t *testing.T) {
	t.Setenv("GOFLAGS", "-no-such-flag")
	t.Setenv("GOPROXY", "off")
	p := onLoopback(t)
	p.module = "example.invalid/data@v1.0.0"
	_, _, err := p.read(t.Context(), t.TempDir(), func(string) {})
	wantError(t, err, "no-such-flag")
}

func TestPublishedSets(t *testing.T) {
	if testing.Short() {
		t.Skip("-short leaves out the real data sets")
	}
	for name, p := range publishedSets {
		t.Run(name, func(t *testing.T) {
			if _, err := os.Stat(p.folder); p.module == "" && err != nil {
				t.Skipf("%s is not installed", p.folder)
			}
			p.mirrors = nil
			first, second, err := p.read(t.Context(), t.TempDir(), func(string) {})
			set := must(newSet(name, must(first, err), second, nil))
			train, valid := set.Train.Split()
			hasSizes := train.Len() == 50_000 && valid.Len() == 10_000 && set.Test.Len() == 10_000
			if !hasSizes || len(set.Classes) != 10 || &valid.Pixels[0] != &set.Train.Image(50_000)[0] {
				t.Errorf("got %d, %d and %d images of %d classes",
					train.Len(), valid.Len(), set.Test.Len(), len(set.Classes))
			}
			format := set.Format()
			last := map[string]string{"mnist": "9", "fashion": "Ankle boot"}[name]
			if format.Handwriting != (name == "mnist") || !format.Scale.isPlain() || format.Name(9) != last {
				t.Errorf("its format is %v", format.Meta())
			}
		})
	}
}
