package trained

import (
	"encoding/json"
	"strconv"
)

// A Label is a class as the data has it. It is a number in JSON if it reads as one.
type Label string

// MarshalJSON encodes the label.
func (l Label) MarshalJSON() ([]byte, error) {
	if number, err := strconv.Atoi(string(l)); err == nil {
		return strconv.AppendInt(nil, int64(number), 10), nil
	}
	return json.Marshal(string(l))
}
