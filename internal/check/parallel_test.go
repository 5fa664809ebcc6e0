package check

import (
	"errors"
	"runtime"
	"strconv"
	"sync"
	"testing"
)

func TestParallelWorkEndsAsALoopWould(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(4))
	done := make([]int, 1000)
	err := inParallel(len(done), func(i int) error {
		if done[i]++; i >= 700 {
			return errors.New(strconv.Itoa(i))
		}
		return nil
	})
	if err == nil || err.Error() != "700" {
		t.Errorf("got %v, want the first failure", err)
	}
	for i, times := range done {
		if times != 1 {
			t.Fatalf("task %d ran %d times", i, times)
		}
	}
}

func TestAPanicOnAnyCoreReachesTheCaller(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(2))
	for faulty := range 2 {
		var started sync.WaitGroup
		started.Add(2)
		func() {
			defer func() {
				if cause := recover(); cause != "fault" {
					t.Errorf("task %d: recovered %v", faulty, cause)
				}
			}()
			_ = inParallel(2, func(i int) error {
				started.Done()
				started.Wait() // so that the caller and a helper have a task each
				if i == faulty {
					panic("fault")
				}
				return nil
			})
		}()
	}
}
