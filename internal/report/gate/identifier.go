package gate

import (
	"crypto/sha256"
	"fmt"
)

// encodeIdentified gives a document a UUID (version 8) made from its own
// content, where a random one would make equal audits differ.
func encodeIdentified[Document any](document *Document, id *string) ([]byte, error) {
	content, err := encode(document)
	if err != nil {
		return nil, err
	}
	sum := sha256.Sum256(content)
	sum[6], sum[8] = sum[6]&0x0f|0x80, sum[8]&0x3f|0x80
	*id = fmt.Sprintf("urn:uuid:%x-%x-%x-%x-%x", sum[:4], sum[4:6], sum[6:8], sum[8:10], sum[10:16])
	return encode(document)
}
