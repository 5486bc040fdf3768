package terminal

import (
	"time"

	"github.com/schollz/progressbar/v3"
)

// Progress runs work under a bar that counts up to total, and shows only on a terminal.
func (t *Terminal) Progress(title string, total int, work func(done func(int)) error) error {
	bar := t.bar(title, max(total, 1), progressbar.OptionShowCount())
	defer bar.Close()
	return work(func(count int) { _ = bar.Add(count) })
}

// ByteProgress returns a writer that shows, on a terminal, how much was written to it.
func (t *Terminal) ByteProgress(title string) *progressbar.ProgressBar {
	return t.bar(title, -1, progressbar.OptionShowBytes(true), progressbar.OptionShowCount(), progressbar.OptionSetSpinnerChangeInterval(0))
}

func (t *Terminal) bar(title string, total int, options ...progressbar.Option) *progressbar.ProgressBar {
	return progressbar.NewOptions(total, append(options,
		progressbar.OptionSetDescription(title),
		progressbar.OptionSetWriter(t.Err),
		progressbar.OptionSetVisibility(isTerminal(t.Err)),
		progressbar.OptionThrottle(100*time.Millisecond),
		progressbar.OptionClearOnFinish(),
	)...)
}
