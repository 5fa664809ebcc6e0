package lockfile

import (
	"errors"
	"fmt"
	"iter"
	"strconv"
	"strings"

	"github.com/pelletier/go-toml/v2/unstable"
)

// tomlValue is a table, an array or a scalar, with the line where it starts.
// Its methods take a nil receiver as an absent value, so look-ups chain.
type tomlValue struct {
	key  string // empty for an item of an array
	text string // of a scalar

	first, last, next *tomlValue
	index             map[string]*tomlValue // only for tables too long to search

	line    int
	size    int32
	kind    uint8 // an unstable.Kind; every table is Table, however it was written
	defined bool  // by a header or a value, not merely named in a longer key
}

const (
	tomlTable      = uint8(unstable.Table)
	tomlTableArray = uint8(unstable.ArrayTable)
	tomlArray      = uint8(unstable.Array)

	tomlSearchLimit = 16
	tomlSlabSize    = 256
)

func (v *tomlValue) isTable() bool { return v != nil && v.kind == tomlTable }

func (v *tomlValue) isArray() bool {
	return v != nil && (v.kind == tomlArray || v.kind == tomlTableArray)
}

// get returns a table's member.
func (v *tomlValue) get(key string) *tomlValue {
	if !v.isTable() {
		return nil
	}
	if v.index != nil {
		return v.index[key]
	}
	for member := v.first; member != nil; member = member.next {
		if member.key == key {
			return member
		}
	}
	return nil
}

// str returns the text of a table's scalar member.
func (v *tomlValue) str(key string) string {
	if member := v.get(key); member != nil {
		return member.text
	}
	return ""
}

// all yields a table's members or an array's items, in the file's order.
func (v *tomlValue) all() iter.Seq[*tomlValue] {
	return func(yield func(*tomlValue) bool) {
		if v == nil {
			return
		}
		for child := v.first; child != nil && yield(child); child = child.next {
		}
	}
}

// has reports whether an array holds a string.
func (v *tomlValue) has(text string) bool {
	for item := range v.all() {
		if item.text == text {
			return true
		}
	}
	return false
}

func (v *tomlValue) append(child *tomlValue) {
	if v.last == nil {
		v.first = child
	} else {
		v.last.next = child
	}
	v.last = child
	v.size++
	switch {
	case v.index != nil:
		v.index[child.key] = child
	case v.size > tomlSearchLimit && v.isTable():
		v.index = make(map[string]*tomlValue, 2*v.size)
		for member := range v.all() {
			v.index[member.key] = member
		}
	}
}

// tomlBuilder makes a tree from the streaming parser, which checks syntax
// only. It adds the rule that nothing is defined twice: a lost [[package]]
// header would otherwise let one entry overwrite another.
type tomlBuilder struct {
	src    *source
	root   *tomlValue
	slab   []tomlValue
	offset int // of the last value seen; lines are counted from there
	line   int
}

func parseTOML(src *source) (*tomlValue, error) {
	b := tomlBuilder{src: src, line: 1, root: &tomlValue{kind: tomlTable, line: 1}}
	var parser unstable.Parser
	parser.Reset(src.bytes())
	table := b.root
	for parser.NextExpression() {
		var err error
		if expression := parser.Expression(); expression.Kind == unstable.KeyValue {
			err = b.assign(table, expression, 0)
		} else {
			table, err = b.header(expression)
		}
		if err != nil {
			return nil, err
		}
	}
	if err := parser.Error(); err != nil {
		// The highlight is a slice of the input, so its capacity gives its offset.
		offset := len(src.text)
		if syntax, ok := errors.AsType[*unstable.ParserError](err); ok {
			offset -= cap(syntax.Highlight)
		}
		return nil, src.errorf(src.line(offset), "invalid TOML: %v", err)
	}
	return b.root, nil
}

func (b *tomlBuilder) header(expression *unstable.Node) (*tomlValue, error) {
	value, err := b.descend(b.root, expression.Key(), 0)
	if err != nil {
		return nil, err
	}
	switch {
	case expression.Kind == unstable.Table && !value.defined:
		value.defined = true
		return value, nil
	case expression.Kind == unstable.ArrayTable && (value.kind == tomlTableArray || !value.defined && value.first == nil):
		value.kind, value.defined = tomlTableArray, true
		return b.add(value, ""), nil
	}
	return nil, b.twice(value)
}

func (b *tomlBuilder) assign(table *tomlValue, pair *unstable.Node, depth int) error {
	value, err := b.descend(table, pair.Key(), depth)
	if err != nil {
		return err
	}
	if value.defined || value.first != nil {
		return b.twice(value)
	}
	value.defined = true
	if table != b.root && tomlListsArtifacts(table.key, value.key) {
		value.kind = tomlArray
		return nil
	}
	return b.fill(value, pair.Value(), depth)
}

// tomlListsArtifacts picks out a package's download addresses and hashes.
// They are most of a Python lockfile and no reader looks inside, so they stay
// out of the tree.
func tomlListsArtifacts(table, key string) bool {
	return table == "files" || table == "" && (key == "files" || key == "wheels" || key == "sdist")
}

func (b *tomlBuilder) fill(value *tomlValue, node *unstable.Node, depth int) error {
	switch node.Kind {
	case unstable.InlineTable:
		for pairs := node.Children(); pairs.Next(); {
			if err := b.assign(value, pairs.Node(), depth+1); err != nil {
				return err
			}
		}
	case unstable.Array:
		if depth >= MaxNesting {
			return b.tooDeep()
		}
		value.kind = tomlArray
		for items := node.Children(); items.Next(); {
			b.advance(items.Node())
			if err := b.fill(b.add(value, ""), items.Node(), depth+1); err != nil {
				return err
			}
		}
	default:
		value.kind, value.text = uint8(node.Kind), b.content(node)
	}
	return nil
}

// descend follows a dotted key, making tables as it goes.
func (b *tomlBuilder) descend(value *tomlValue, keys unstable.Iterator, depth int) (*tomlValue, error) {
	for keys.Next() {
		b.advance(keys.Node())
		if depth++; depth > MaxNesting {
			return nil, b.tooDeep()
		}
		if value.kind == tomlTableArray {
			value = value.last
		}
		if !value.isTable() {
			return nil, b.twice(value)
		}
		key := b.content(keys.Node())
		member := value.get(key)
		if member == nil {
			member = b.add(value, key)
		}
		value = member
	}
	return value, nil
}

func (b *tomlBuilder) add(parent *tomlValue, key string) *tomlValue {
	if len(b.slab) == 0 {
		b.slab = make([]tomlValue, tomlSlabSize)
	}
	value := &b.slab[0]
	b.slab = b.slab[1:]
	value.key, value.kind, value.line = key, tomlTable, b.line
	parent.append(value)
	return value
}

func (b *tomlBuilder) advance(node *unstable.Node) {
	if offset := int(node.Raw.Offset); offset > b.offset {
		b.line += strings.Count(b.src.text[b.offset:offset], "\n")
		b.offset = offset
	}
}

// content returns a key's or scalar's text, without a copy unless it has escapes.
func (b *tomlBuilder) content(node *unstable.Node) string {
	raw := b.src.text[node.Raw.Offset:][:node.Raw.Length]
	if len(raw) == len(node.Data)+2 {
		raw = raw[1 : len(raw)-1]
	}
	if raw == string(node.Data) {
		return raw
	}
	return string(node.Data)
}

func (b *tomlBuilder) twice(value *tomlValue) error {
	return b.src.errorf(b.line, "duplicate key %.100q, first on line %d: one value would hide the other", value.key, value.line)
}

func (b *tomlBuilder) tooDeep() error {
	return b.src.overLimit(b.line, "nesting", MaxNesting)
}

// tomlPackages returns the items of a lockfile's array of packages, each a
// table with a name. The array may be absent.
func tomlPackages(src *source, list *tomlValue) ([]*tomlValue, error) {
	if list == nil {
		return nil, nil
	}
	if !list.isArray() {
		return nil, src.wrongKind(list.line, fmt.Sprintf("%q is not a list of packages", list.key))
	}
	packages := make([]*tomlValue, 0, list.size)
	for item := range list.all() {
		if item.str("name") == "" {
			return nil, src.errorf(item.line, "a package has no name")
		}
		packages = append(packages, item)
	}
	return packages, nil
}

// tomlFormatVersion refuses a format whose major version is past newest. The
// tools that number their formats this way keep minor steps compatible.
func tomlFormatVersion(src *source, version *tomlValue, newest int) error {
	if version == nil {
		return nil
	}
	text, _, _ := strings.Cut(version.text, ".")
	major, err := strconv.Atoi(text)
	if err != nil {
		return src.errorf(version.line, "%s %q is not a format version", version.key, version.text)
	}
	if major > newest {
		return src.tooNew(version.line, version.text, strconv.Itoa(newest))
	}
	return nil
}
