package course_test

import (
	"context"
	"fmt"
	"log"

	"github.com/quern/quern/internal/course"
)

func Example() {
	c, err := course.New(course.Plan{Examples: 5, Batch: 3, Epochs: 1})
	if err != nil {
		log.Fatal(err)
	}
	method := course.Method[int]{
		Adopt: func() error { return nil },
		Learn: func(lesson course.Lesson) course.Outcome {
			fmt.Println(lesson.Examples)
			return course.Outcome{}
		},
		Review: func(p course.Position) (int, bool, error) { return p.Step, false, nil },
	}
	fmt.Println(method.Run(context.Background(), c, nil))
	// Output:
	// [0 1 2]
	// [3 4]
	// <nil>
}
