// Writes cpu.pprof and heap.pprof. Nearly all of its time is in step, which is inlined into spin.
package main

import (
	"log"
	"os"
	"runtime/pprof"
	"syscall"
)

var sink uint64
var kept []byte

func step(n uint64) uint64 {
	return n / (n>>40 | 3) / (n>>50 | 5) * 6364136223846793005
}

//go:noinline
func spin() {
	n := sink
	for i := uint64(0); i < 1000000; i++ {
		n = step(n) + i
	}
	sink = n
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

func main() {
	cpu, err := os.Create("cpu.pprof")
	check(err)
	check(pprof.StartCPUProfile(cpu))
	for usage := (syscall.Rusage{}); usage.Utime.Nano() < 300e6; {
		spin()
		check(syscall.Getrusage(syscall.RUSAGE_SELF, &usage))
	}
	pprof.StopCPUProfile()

	kept = make([]byte, 1<<24)
	heap, err := os.Create("heap.pprof")
	check(err)
	check(pprof.WriteHeapProfile(heap))
}
