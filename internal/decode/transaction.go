package decode

import (
	"bytes"

	"ackgate/internal/kafka"
)

// A topicList has the topic of each record so far.
type topicList struct {
	each  []string
	names map[string]string // so that records share a name's memory
}

// Transaction is Body, or with lines RecordLines, for records that each name their topic. An envelope
// may also have a cursor, and its records may then be empty.
func Transaction(body []byte, lines bool, options *Options, limits Limits) (records []kafka.Record, topics []string, err error) {
	d, err := newDecoder(body, limits)
	if err != nil {
		return nil, nil, err
	}
	if d.topics = (&topicList{names: map[string]string{}}); lines {
		records, err = d.finish(d.eachLine(d.record))
	} else {
		records, err = d.document(options)
	}
	return records, d.topics.each, err
}

func (d *decoder) recordFields() field {
	if d.topics != nil {
		return recordFields | fieldTopic
	}
	return recordFields
}

func (d *decoder) envelopeFields() field {
	if d.topics != nil {
		return envelopeFields | fieldCursor
	}
	return envelopeFields
}

// cursor returns the text of an envelope's cursor, without the white space that a shell may have left
// around it. It refuses an empty one, because its caller counts on offsets being committed.
func (d *decoder) cursor() (string, error) {
	text, err := d.stringField(fieldCursor)
	if err != nil {
		return "", err
	}
	text = bytes.TrimSpace(text)
	if len(text) == 0 {
		return "", invalidf("cursor is empty; send the one from the poll that these records were made from, or leave it out")
	}
	err = d.spend(int64(len(text)))
	if err != nil {
		return "", err
	}
	return string(text), nil
}

func (d *decoder) keepTopic(text []byte) error {
	if text == nil {
		return invalidf(`it has no topic; in a transaction each record names its own, as {"topic": "orders", "value": ...}`)
	}
	name, known := d.topics.names[string(text)]
	if !known {
		if err := d.spend(kafka.HeaderOverhead + int64(len(text))); err != nil {
			return err
		}
		name = string(text)
		d.topics.names[name] = name
	}
	d.topics.each = append(d.topics.each, name)
	return nil
}
