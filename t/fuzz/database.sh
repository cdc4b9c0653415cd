# shellcheck shell=sh
# A branch, a listing and the output of a job, beside the single files of t/data/database.
directory=ld-2.40/ld/47db9098-0000-4000-8000-00000000000
{
	cat policy.json
	printf '\faliases\n* ld-new ld # renamed\n'
	printf '\f%s\n%s' "${directory}1/metadata.json" "$(cat metadata.json)"
	printf '\f%s\n%s' "${directory}1/a.profdata" "$(cat autofdo.profdata)"
	printf '\fld-2.40/ld/consensus.profdata\n%s' "$(cat packaged.profdata)"
	printf '\f%s\n{"offsets": "lines"}' "${directory}4/metadata.json"
	printf '\f%s\n%s' "${directory}4/a.profdata" "$(cat autofdo.profdata)"
	for n in 2 3; do
		printf '\f%s\n{"submitter": "alice", "weight": %s}' "$directory$n/metadata.json" $n
		printf '\f%s\n%s' "$directory$n/b.profdata" "$(cat packaged.profdata)"
	done
} >branch
printf '100644 blob 1f  12\t"a\\tb"\n160000 commit 2e  -\t%s\n' "${directory}1/x" >listing
merger=$("$(dirname "$(command -v profiledb)")/../libexec/profiledb/profiledb-helper" version)
{
	echo "# profiledb-job: profile $merger 1f:ld-2.40/ld"
	cat packaged.profdata
} >results
