package check

import (
	"bufio"
	"bytes"
	"io"
	"strconv"

	"github.com/go-json-experiment/json"
)

// WriteJSON writes observations as a compact array, byte for byte as the
// library would. Nine packages in ten have nothing to report, and reflecting
// on those would take a quarter of a large check's time.
func WriteJSON(out *bufio.Writer, observations []Observation, options ...json.Options) (err error) {
	// A bufio.Writer keeps its first error, so the last write reports it.
	_ = out.WriteByte('[')
	if len(observations) < manyObservations {
		err = encodeRange(out, observations, 0, len(observations), options)
	} else {
		err = encodeInParallel(out, observations, options)
	}
	if err != nil {
		return err
	}
	return out.WriteByte(']')
}

// manyObservations is where more cores save more than their buffers cost.
const manyObservations = 1024

// encodeInParallel takes a few batches at a time, which bounds the text held in memory.
func encodeInParallel(out *bufio.Writer, observations []Observation, options []json.Options) error {
	const usualBatchLength = batchSize * 768
	var texts [8]bytes.Buffer
	for first, total := 0, batchCount(len(observations)); first < total; first += len(texts) {
		count := min(len(texts), total-first)
		err := inParallel(count, func(i int) error {
			texts[i].Grow(usualBatchLength)
			start, end := batchBounds(first+i, len(observations))
			return encodeRange(&texts[i], observations, start, end, options)
		})
		if err != nil {
			return err
		}
		for i := range count {
			_, _ = texts[i].WriteTo(out)
		}
	}
	return nil
}

// appendWriter is a bufio.Writer or a bytes.Buffer.
type appendWriter interface {
	io.Writer
	io.ByteWriter
	AvailableBuffer() []byte
}

func encodeRange(out appendWriter, observations []Observation, start, end int, options []json.Options) error {
	for i := start; i < end; i++ {
		if i > 0 {
			_ = out.WriteByte(',')
		}
		if text, plain := observations[i].appendPlain(out.AvailableBuffer()); plain {
			_, _ = out.Write(text)
		} else if err := json.MarshalWrite(out, &observations[i], options...); err != nil {
			return err
		}
	}
	return nil
}

// appendPlain appends a package with nothing to report, and fails for any other observation.
func (o *Observation) appendPlain(out []byte) ([]byte, bool) {
	facts := o.Metadata.PackageFacts
	if facts == nil || o.Metadata.AdvisoryFacts != nil || o.Findings == nil || len(o.Findings)+len(o.Evidence) > 0 || o.Gap != nil || o.Candidates != nil {
		return out, false
	}
	w := plainWriter{out: out}
	w.text(`{"schema":`, o.Schema)
	w.text(`,"target":{"type":`, string(o.Target.Type))
	w.text(`,"value":`, o.Target.Value)
	w.text(`,"ecosystem":`, string(o.Target.Ecosystem))
	w.text(`,"name":`, o.Target.Name)
	w.text(`,"version":`, o.Target.Version)
	w.text(`},"verdict":{"disposition":`, o.Verdict.Disposition.String())
	w.raw(`,"confidence":`)
	w.out = o.Verdict.Confidence.AppendNumber(w.out)
	w.text(`,"action":`, o.Verdict.Action.String())
	w.raw(`,"reason_codes":[`)
	for i, reason := range o.Verdict.Reasons {
		w.text(","[:min(i, 1)], string(reason))
	}
	w.text(`]},"observations":[],"findings":[],"metadata":{"package":`, facts.Package)
	w.text(`,"version":`, facts.Version)
	w.flag(`,"package_in_graph":`, &facts.InGraph)
	w.number(`,"cves_evaluated":`, facts.Evaluated)
	w.number(`,"cves_affecting_version":`, facts.Affecting)
	w.text(`},"coverage":`, string(o.Coverage))
	if o.Locations != nil {
		w.locations(o.Locations)
	}
	w.raw("}")
	return w.out, !w.unfit
}

// plainWriter appends JSON that needs no escapes and has nothing to omit.
type plainWriter struct {
	out []byte
	// unfit is set once a value is not of that kind.
	unfit bool
}

func (w *plainWriter) raw(text string) { w.out = append(w.out, text...) }

func (w *plainWriter) text(before, value string) {
	for i := range len(value) {
		if c := value[i]; c < ' ' || c > '~' || c == '"' || c == '\\' {
			w.unfit = true
		}
	}
	w.unfit = w.unfit || value == ""
	w.out = append(append(append(append(w.out, before...), '"'), value...), '"')
}

func (w *plainWriter) number(before string, value int) {
	w.out = strconv.AppendInt(append(w.out, before...), int64(value), 10)
}

func (w *plainWriter) flag(before string, value *bool) {
	if value != nil {
		w.out = strconv.AppendBool(append(w.out, before...), *value)
	}
}

func (w *plainWriter) locations(locations []Location) {
	w.raw(`,"locations":[`)
	for i := range locations {
		location := &locations[i]
		w.raw(","[:min(i, 1)])
		w.text(`{"file":`, location.File)
		if location.Line != 0 {
			w.number(`,"line":`, location.Line)
		}
		w.flag(`,"dev":`, location.Dev)
		w.flag(`,"direct":`, location.Direct)
		w.raw("}")
		w.unfit = w.unfit || location.Paths != nil
	}
	w.raw("]")
}
