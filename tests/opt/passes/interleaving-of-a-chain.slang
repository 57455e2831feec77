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

/* Pass: thread interleaving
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
  %0: u32 = group_index
  %1: bool = lt %0, 8u
  %2: u32 = rem %0, 8u
  %3: u32 = sub %0, %2
  %4: u32 = mul %3, 2u
  %5: u32 = add %2, %4
  %6: u32 = add %5, 8u
  if %1 {
    %7: structured_buffer<f32, rw, dim1> = load @data
    %8: &storage [f32; 0] = contents %7
    %9: &storage f32 = access %8, %5
    %10: f32 = load %9
    %11: &storage f32 = access %8, %6
    %12: f32 = load %11
    %13: f32, %14: bool, %15: f32, %16: bool = loop max_iters 1000 %10, true, %12, true (%17: f32, %18: bool, %19: f32, %20: bool) {
      %21: f32 = sqrt %17
      %22: f32 = add %21, 1.0
      %23: bool = lt 2.7, %22
      %24: bool = and %18, %23
      %25: f32 = sqrt %19
      %26: f32 = add %25, 1.0
      %27: bool = lt 2.7, %26
      %28: bool = and %20, %27
      %29: bool = or %24, %28
      %30: f32 = select %18, %22, %17
      %31: f32 = select %20, %26, %19
      yield %29, %30, %24, %31, %28
    }
    store %9, %13
    store %11, %15
  }
}
*/
