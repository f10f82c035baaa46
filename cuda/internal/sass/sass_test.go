package sass

import (
	"maps"
	"testing"
)

const source = `void layer() {
  if (thread < 32) { // 0.25 of the warps
    for (int k = 0; k < 10; k++) { // 10 trips
      work();
    }
  }
}
void run() {
  for (int counter1 = 0; counter1 < 3; counter1++) { // 3 trips
    layer();
  }
  after();
}`

// The compiler has moved one instruction of the inner loop's line out of that loop.
const listing = `run:
.L_x_0:
	//## File "kernel.cu", line 10
        /*0000*/       CALL.REL.NOINC ` + "`($run$layer)" + ` ;
	//## File "kernel.cu", line 9
        /*0010*/  @!P0 BRA ` + "`(.L_x_0)" + ` ;
	//## File "kernel.cu", line 12
        /*0020*/       EXIT ;
$run$layer:
	//## File "kernel.cu", line 4
        /*0030*/       IMAD R1, R2, R3, R4 ;
.L_x_1:
	//## File "kernel.cu", line 1 inlined at "kernel.cu", line 4
        /*0040*/       FFMA.FTZ R1, R2, R3, R1 ;
	//## File "kernel.cu", line 3
        /*0050*/   @P1 BRA ` + "`(.L_x_1)" + ` ;
	//## File "kernel.cu", line 7
        /*0060*/       RET.REL.NODEC R2 ` + "`(run)" + ` ;
`

func TestCountsFollowLoopsCallsAndWarps(t *testing.T) {
	want := Counts{"CALL": 4, "IMAD": 1, "FFMA": 10, "BRA": 4 + 10, "RET": 4}
	if got := CountCostliestLoop(listing, source, 4); !maps.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}
