// On a CPU a thread does the work of two, whose square roots overlap.
RWStructuredBuffer<float> data;

[numthreads(16, 1, 1)]
void main(uint t: SV_GroupIndex)
{
    float x = data[t];
    [MaxIters(1000)]
    do
        x = sqrt(x) + 1;
    while (x > 2.7);
    data[t] = x;
}

/* Pass: thread coarsening
Before {
  %0: structured_buffer<f32, rw, dim1> = load @data
  %1: &storage [f32; 0] = contents %0
  %2: u32 = group_index
  %3: &storage f32 = access %1, %2
  %4: f32 = load %3
  %5: f32 = loop max_iters 1000 %4 (%6: f32) {
    %7: f32 = sqrt %6
    %8: f32 = add %7, 1.0
    %9: bool = lt 2.7, %8
    yield %9, %8
  }
  store %3, %5
}
After {
  %0: u32 = lane_count
  %1: bool = le 16u, %0
  if %1 {
    %2: structured_buffer<f32, rw, dim1> = load @data
    %3: &storage [f32; 0] = contents %2
    %4: u32 = group_index
    %5: &storage f32 = access %3, %4
    %6: f32 = load %5
    %7: f32 = loop max_iters 1000 %6 (%8: f32) {
      %9: f32 = sqrt %8
      %10: f32 = add %9, 1.0
      %11: bool = lt 2.7, %10
      yield %11, %10
    }
    store %5, %7
  } else {
    %12: u32 = group_index
    %13: bool = lt %12, 8u
    if %13 {
      %14: structured_buffer<f32, rw, dim1> = load @data
      %15: &storage [f32; 0] = contents %14
      %16: u32 = rem %12, 8u
      %17: u32 = sub %12, %16
      %18: u32 = mul %17, 2u
      %19: u32 = add %16, %18
      %20: &storage f32 = access %15, %19
      %21: f32 = load %20
      %22: u32 = add %19, 8u
      %23: &storage f32 = access %15, %22
      %24: f32 = load %23
      %25: f32, %26: bool, %27: f32, %28: bool = loop max_iters 1000 %21, true, %24, true (%29: f32, %30: bool, %31: f32, %32: bool) {
        %33: f32 = sqrt %29
        %34: f32 = add %33, 1.0
        %35: bool = lt 2.7, %34
        %36: bool = and %30, %35
        %37: f32 = sqrt %31
        %38: f32 = add %37, 1.0
        %39: bool = lt 2.7, %38
        %40: bool = and %32, %39
        %41: bool = or %36, %40
        %42: f32 = select %30, %34, %29
        %43: f32 = select %32, %38, %31
        yield %41, %42, %36, %43, %40
      }
      store %20, %25
      store %23, %27
    }
  }
}
*/
