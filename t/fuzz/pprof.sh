# shellcheck shell=sh
# The programs stay beside the corpus, where the seeds that have only addresses will find them.
go build -o ../pprof-go "$ROOT/t/programs/profiled.go"
../pprof-go
cc -O2 -o ../pprof-c "$ROOT/t/programs/inlined.c"
CPUPROFILE=gperftools LD_PRELOAD=libprofiler.so.0 ../pprof-c 100
go tool pprof -proto -symbolize=none -output addresses.pprof gperftools
for seed in *.pprof; do
	gzip -dc "$seed" >"${seed%.*}.pb"
done
