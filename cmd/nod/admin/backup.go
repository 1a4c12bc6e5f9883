package admin

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"strings"

	"github.com/nod-approvals/nod/cmd/nod/backup"
	"github.com/nod-approvals/nod/cmd/nod/storage"
)

// Backup writes a copy of a store.
func Backup(ctx context.Context, place storage.Place, w io.Writer) error {
	if err := checkMeant(ctx, place); err != nil {
		return err
	}
	if place.Embedded() && Running(ctx, place) {
		return backupThroughServer(ctx, place, w)
	}
	if _, err := os.Stat(place.File()); place.Embedded() && err != nil {
		return fmt.Errorf("%w: set NOD_DATA_DIR or NOD_REDIS_URL as the server has them, and use its account", err)
	}
	store, err := place.Open(ctx)
	if err != nil {
		return err
	}
	defer store.Close()
	return backup.Write(ctx, w, store)
}

func backupThroughServer(ctx context.Context, place storage.Place, w io.Writer) error {
	response, err := call(ctx, place, "/backup")
	if err != nil {
		return err
	}
	defer response.Body.Close()
	if _, err := io.Copy(w, response.Body); err != nil {
		return err
	}
	if failure := response.Trailer.Get(failureTrailer); failure != "" {
		return errors.New(failure)
	}
	return nil
}

// BackupToFile writes a private file, which gets its name only once it is whole.
func BackupToFile(ctx context.Context, place storage.Place, path string) (backup.Summary, error) {
	draft, err := os.CreateTemp(filepath.Dir(path), "."+filepath.Base(path)+".*")
	if err != nil {
		return backup.Summary{}, err
	}
	defer os.Remove(draft.Name())
	defer draft.Close()
	if err := Backup(ctx, place, draft); err != nil {
		return backup.Summary{}, err
	}
	summary, err := check(draft)
	if err := errors.Join(err, draft.Sync(), draft.Close()); err != nil {
		return backup.Summary{}, err
	}
	return summary, backup.Publish(draft.Name(), path)
}

// check reads a file from its start, and goes back there.
func check(file io.ReadSeeker) (backup.Summary, error) {
	if _, err := file.Seek(0, io.SeekStart); err != nil {
		return backup.Summary{}, err
	}
	summary, err := backup.Check(file)
	if err == nil {
		_, err = file.Seek(0, io.SeekStart)
	}
	return summary, err
}

// Restore checks a backup, and puts it into an unused store. A server that is
// running here stands aside meanwhile, and then starts on what was restored.
func Restore(ctx context.Context, place storage.Place, r io.Reader) (backup.Summary, error) {
	file, ok := r.(*os.File)
	if !ok || !isRegular(file) { // it must be read twice
		var err error
		if file, err = os.CreateTemp("", "nod-restore-*"); err != nil {
			return backup.Summary{}, err
		}
		defer os.Remove(file.Name())
		defer file.Close()
		if _, err := io.Copy(file, r); err != nil {
			return backup.Summary{}, err
		}
	}
	summary, err := check(file)
	if err != nil {
		return summary, err
	}
	if err := checkMeant(ctx, place); err != nil {
		return summary, err
	}
	if Running(ctx, place) {
		// The pause must last until the store is closed, also after Ctrl-C.
		pause, err := call(context.WithoutCancel(ctx), place, "/pause")
		if err != nil {
			return summary, err
		}
		defer pause.Body.Close()
	}
	return summary, backup.Restore(ctx, file, place)
}

func isRegular(file *os.File) bool {
	info, err := file.Stat()
	return err == nil && info.Mode().IsRegular()
}

func call(ctx context.Context, place storage.Place, path string) (*http.Response, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, "http://localhost"+path, nil)
	if err != nil {
		return nil, err
	}
	transport := &http.Transport{
		DialContext: func(ctx context.Context, _, _ string) (net.Conn, error) { return dial(ctx, socketPath(place)) },
	}
	response, err := transport.RoundTrip(request)
	if err != nil || response.StatusCode == http.StatusOK {
		return response, err
	}
	defer response.Body.Close()
	refusal, err := io.ReadAll(response.Body)
	return nil, errors.Join(errors.New(strings.TrimSpace(string(refusal))), err)
}
