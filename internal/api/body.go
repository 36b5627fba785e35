package api

import (
	"bytes"
	"compress/gzip"
	"errors"
	"io"

	"ackgate/internal/budget"
	"ackgate/internal/decode"
)

const (
	// firstPiece is read before any memory is reserved, so that a small request's
	// own deadline bounds its wait for memory. A connection costs more than this.
	firstPiece = 4 << 10
	// A buffer grows by this factor, and from doublingFrom by two, so a caller
	// that declares a large body and then stalls holds little.
	growthFactor = 8
	doublingFrom = 256 << 10

	gzipReaderSize = 48 << 10
)

// readBytes returns the body, in memory that the lease covers. It is never nil.
func (w *write) readBytes() ([]byte, error) {
	source, size, err := w.openBody()
	body := w.firstPiece(size)
	for err == nil && int64(len(body)) != size {
		body, err = w.readMore(body, source, size)
	}
	if err != nil && !errors.Is(err, io.EOF) {
		return nil, err
	}
	return body, nil
}

// readJSON is readBytes for text, which it returns as UTF-8. It stops reading as
// soon as the body is too deep.
func (w *write) readJSON(media mediaType) ([]byte, error) {
	charset, err := media.charset()
	if err != nil {
		return nil, err
	}
	source, size, err := w.openBody()
	if err != nil {
		return nil, err
	}
	body := w.firstPiece(size)
	for len(body) < decode.HeadSize && int64(len(body)) != size && err == nil {
		body, err = w.readMore(body, source, size)
	}
	if err != nil && !errors.Is(err, io.EOF) {
		return nil, err
	}
	transcode, err := decode.Transcoder(body[:min(len(body), decode.HeadSize)], charset)
	if err != nil {
		return nil, err
	}
	if transcode != nil {
		source, size = transcode(io.MultiReader(bytes.NewReader(body), source)), -1
		body = w.firstPiece(size)
	}

	var depth decode.DepthGuard
	for {
		if w.hasEnvelope && len(body) <= firstPiece && w.options.TimeoutMillis == 0 && w.leadingTimeout == 0 {
			w.leadingTimeout = decode.LeadingTimeout(body)
			w.boundBodyByDeadline()
		}
		if int64(len(body)) == size {
			return body, nil
		}
		if err := depth.Glance(body); err != nil {
			return nil, err
		}
		if body, err = w.readMore(body, source, size); errors.Is(err, io.EOF) {
			return body, nil
		} else if err != nil {
			return nil, err
		}
	}
}

func (w *write) firstPiece(size int64) []byte {
	capacity := int64(firstPiece)
	if size >= 0 {
		capacity = min(capacity, size)
	}
	w.unreserved += capacity
	return make([]byte, 0, capacity)
}

func (w *write) readMore(body []byte, source io.Reader, size int64) (_ []byte, err error) {
	if len(body) == cap(body) {
		if body, err = w.grow(body, size); err != nil {
			return nil, err
		}
	}
	n, err := source.Read(body[len(body):cap(body)])
	return body[:len(body)+n], err
}

// boundBodyByDeadline allows for the longest deadline while an envelope may yet
// name its own.
func (w *write) boundBodyByDeadline() {
	unlessNamed := w.server.settings.DeliveryTimeout
	if w.hasEnvelope {
		unlessNamed = w.server.settings.MaxDeliveryTimeout
	}
	w.body.deadline = w.deadline(unlessNamed)
}

// openBody returns the body, decompressed, and its size, or -1 if that is not known.
func (w *write) openBody() (text io.Reader, size int64, err error) {
	settings := &w.server.settings
	gzipped, err := bodyIsGzipped(w.request.Header)
	if err != nil {
		return nil, 0, err
	}
	w.boundBodyByDeadline()

	text, size = &w.body, w.request.ContentLength
	switch {
	case gzipped:
		if err := w.reserve(gzipReaderSize); err != nil {
			return nil, 0, err
		}
		// Compressed data can go on for ever and inflate to nothing.
		const framing = 1 << 10
		compressed := &cappedReader{source: text, limit: settings.MaxBody, slack: settings.MaxBody/64 + framing}
		text, size = &cappedReader{source: &gzipReader{source: compressed, exchange: w.exchange}, limit: settings.MaxBody}, -1
	case size > settings.MaxBody:
		return nil, 0, tooLarge(settings.MaxBody)
	case size > settings.BufferMemory:
		return nil, 0, budget.ErrTooLarge
	case size < 0:
		text = &cappedReader{source: text, limit: settings.MaxBody}
	}
	return text, size, nil
}

func (w *write) grow(body []byte, size int64) ([]byte, error) {
	settings, have := &w.server.settings, int64(cap(body))
	want := min(have*growthFactor, max(2*have, doublingFrom))
	if size >= 0 {
		want = min(want, size)
	} else {
		// Small steps near a limit, so that guessing does not refuse a body that fits.
		want = min(want, have+max(settings.BufferMemory/8, firstPiece))
		if have <= settings.MaxBody {
			want = min(want, settings.MaxBody+1)
		}
	}
	if err := w.reserve(want - have); err != nil {
		return nil, err
	}
	return append(make([]byte, 0, want), body...), nil
}

func tooLarge(limit int64) error {
	return newProblem(bodyTooLarge, "the body is larger than this proxy's limit of %d bytes after decompression (--max-body); split it into several requests", limit)
}

// A cappedReader fails once it has given more than limit and slack together.
type cappedReader struct {
	source             io.Reader
	limit, slack, read int64
}

func (c *cappedReader) Read(p []byte) (int, error) {
	n, err := c.source.Read(p)
	if c.read += int64(n); c.read > c.limit+c.slack {
		return 0, tooLarge(c.limit)
	}
	return n, err
}

// A gzipReader turns gzip's errors into problems, and charges the client for
// what it inflates.
type gzipReader struct {
	source   io.Reader
	exchange *exchange
	inflater *gzip.Reader
	inflated int64
}

func (g *gzipReader) Read(p []byte) (n int, err error) {
	if g.inflater == nil {
		g.inflater, err = gzip.NewReader(g.source)
	}
	if err == nil {
		n, err = g.inflater.Read(p)
		g.inflated += int64(n)
		g.exchange.chargeBody(g.inflated)
	}
	if _, fromSource := errors.AsType[*problem](err); err == nil || fromSource || errors.Is(err, io.EOF) {
		return n, err
	}
	return 0, newProblem(invalidRequest, "Content-Encoding is gzip, but the body is not whole gzip data (%v); compress it and send it unchanged (curl needs --data-binary), or leave the header out", err)
}
