// Lanes would leave at different times, and those that stayed could not sum their adds with a few shuffles.
RWStructuredBuffer<Atomic<float>> sums;

[numthreads(64, 1, 1)]
void main(uint t: SV_DispatchThreadID)
{
    uint i = 0;
    do
        sums[i].add(1);
    while (++i < t);
}

/* Pass: lockstep
Before {
  %0: structured_buffer<f32, rw, dim1> = load @sums
  %1: &storage [f32; 0] = contents %0
  %2: u32 = dispatch_thread_id 0u
  %3: u32 = loop 0u (%4: u32) {
    %5: &storage f32 = access %1, %4
    %6: f32 = atomic_add %5, 1.0
    %7: u32 = add %4, 1u
    %8: bool = lt %7, %2
    yield %8, %7
  }
}
After {
  %0: structured_buffer<f32, rw, dim1> = load @sums
  %1: &storage [f32; 0] = contents %0
  %2: u32 = dispatch_thread_id 0u
  %3: u32 = lane_count
  %4: bool = le 16u, %3
  %5: u32, %6: bool = loop 0u, true (%7: u32, %8: bool) {
    %9: bool = if %8 {
      %10: &storage f32 = access %1, %7
      %11: f32 = atomic_add %10, 1.0
      %12: u32 = add %7, 1u
      %13: bool = lt %12, %2
      yield %13
    } else {
      yield %8
    }
    %14: bool = wave_any %9
    %15: u32 = convert %9
    %16: u32 = wave_or %15
    %17: bool = ne %16, 0u
    %18: bool = select %4, %14, %17
    %19: u32 = add %7, 1u
    yield %18, %19, %9
  }
}
*/
