package course_test

import (
	"context"
	"fmt"

	"github.com/quern/quern/internal/course"
)

func Example() {
	c, err := course.New(course.Plan{Examples: 5, Batch: 3, Epochs: 1})
	for err == nil && !c.Done() {
		_, err = c.Next(context.Background(), func(lesson course.Lesson) course.Outcome {
			fmt.Println(lesson.Examples)
			return course.Outcome{}
		})
	}
	// Output:
	// [0 1 2]
	// [3 4]
}
