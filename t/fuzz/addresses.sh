# shellcheck shell=sh
cc -DPC_RECORDER_SLOTS=8 -finstrument-functions -o recorded "$ROOT/t/programs/counted.c" \
	"$ROOT/t/programs/dump-at-exit.c" "$ROOT/contrib/recorder/pc-recorder.c"
./recorded >recorder.dump
rm recorded
