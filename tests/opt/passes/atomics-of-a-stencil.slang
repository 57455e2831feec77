// On a CPU each lane hands its second term to the next lane, whose first is for the same address.
RWStructuredBuffer<Atomic<float>> sums;

[numthreads(64, 1, 1)]
void main(uint t: SV_DispatchThreadID)
{
    sums[2 * t].add(1);
    sums[2 * t + 2].add(2);
}

/* Pass: atomic merging
Before {
  %0: structured_buffer<f32, rw, dim1> = load @sums
  %1: &storage [f32; 0] = contents %0
  %2: u32 = dispatch_thread_id 0u
  %3: u32 = mul %2, 2u
  %4: &storage f32 = access %1, %3
  %5: f32 = atomic_add %4, 1.0
  %6: u32 = add %3, 2u
  %7: &storage f32 = access %1, %6
  %8: f32 = atomic_add %7, 2.0
}
After {
  %0: u32 = lane_count
  %1: bool = le 32u, %0
  %2: u32 = lane_index
  %3: u32 = dispatch_thread_id 0u
  %4: u32 = mul %3, 2u
  %5: f32, %6: f32 = if %1 {
    yield 1.0, 2.0
  } else {
    %7: u32x4 = wave_ballot true
    %8: bool = lt %2, 32u
    %9: u32 = convert %8
    %10: u32 = and %2, 31u
    %11: u32 = shl %9, %10
    %12: u32 = wave_or %11
    %13: bool = le 16u, %0
    %14: u32 = extract %7, 0u
    %15: u32 = select %13, %14, %12
    %16: u32 = shr %15, 1u
    %17: u32 = and %16, %15
    %18: u32 = shl %17, 1u
    %19: u32 = and %11, %18
    %20: bool = ne %19, 0u
    %21: u32 = add %2, 4294967295u
    %22: u32 = select %20, %21, %2
    %23: u32 = wave_shuffle %4, %22
    %24: u32 = and %11, %17
    %25: bool = ne %24, 0u
    %26: u32 = add %2, 1u
    %27: u32 = select %25, %26, %2
    %28: u32 = wave_shuffle %4, %27
    %29: u32 = add %23, 2u
    %30: bool = eq %4, %29
    %31: bool = and %20, %30
    %32: f32 = select %31, 2.0, 0.0
    %33: f32 = add %32, 1.0
    %34: u32 = add %28, 4294967294u
    %35: bool = eq %4, %34
    %36: bool = and %25, %35
    %37: f32 = select %36, 0.0, 2.0
    yield %33, %37
  }
  %38: structured_buffer<f32, rw, dim1> = load @sums
  %39: &storage [f32; 0] = contents %38
  %40: &storage f32 = access %39, %4
  %41: f32 = atomic_add %40, %5
  %42: bool = ne %6, 0.0
  %43: u32 = add %4, 2u
  %44: &storage f32 = access %39, %43
  if %42 {
    %45: f32 = atomic_add %44, %6
  }
}
*/
