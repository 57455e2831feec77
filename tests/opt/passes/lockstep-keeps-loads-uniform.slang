// Lanes would leave at different times, and then gather what they can load together.
StructuredBuffer<float> steps;
RWStructuredBuffer<float> data;

[numthreads(64, 1, 1)]
void main(uint t: SV_DispatchThreadID)
{
    float x = data[t];
    int i = 0;
    do
        x = x * steps[i] + steps[i + 1];
    while (++i < x);
    data[t] = x;
}

/* Pass: lockstep
Before {
  %0: structured_buffer<f32, rw, dim1> = load @data
  %1: &storage [f32; 0] = contents %0
  %2: u32 = dispatch_thread_id 0u
  %3: &storage f32 = access %1, %2
  %4: f32 = load %3
  %5: structured_buffer<f32, dim1> = load @steps
  %6: &uniform [f32; 0] = contents %5
  %7: f32, %8: i32 = loop %4, 0 (%9: f32, %10: i32) {
    %11: i32 = add %10, 1
    %12: f32 = convert %11
    %13: u32 = convert %10
    %14: u32 = add %13, 1u
    %15: &uniform f32 = access %6, %14
    %16: f32 = load %15
    %17: &uniform f32 = access %6, %13
    %18: f32 = load %17
    %19: f32 = mul %9, %18
    %20: f32 = add %16, %19
    %21: bool = lt %12, %20
    yield %21, %20, %11
  }
  store %3, %7
}
After {
  %0: structured_buffer<f32, rw, dim1> = load @data
  %1: &storage [f32; 0] = contents %0
  %2: u32 = dispatch_thread_id 0u
  %3: &storage f32 = access %1, %2
  %4: f32 = load %3
  %5: u32 = lane_count
  %6: bool = le 32u, %5
  %7: bool = not %6
  %8: structured_buffer<f32, dim1> = load @steps
  %9: &uniform [f32; 0] = contents %8
  %10: u32, %11: f32, %12: bool = loop 0u, %4, true (%13: u32, %14: f32, %15: bool) {
    %16: bool = or %15, %7
    %17: i32 = convert %13
    %18: f32, %19: bool = if %16 {
      %20: u32 = add %13, 1u
      %21: &uniform f32 = access %9, %20
      %22: f32 = load %21
      %23: &uniform f32 = access %9, %13
      %24: f32 = load %23
      %25: f32 = mul %14, %24
      %26: f32 = add %22, %25
      %27: i32 = add %17, 1
      %28: f32 = convert %27
      %29: bool = lt %28, %26
      yield %26, %29
    } else {
      yield %14, %15
    }
    %30: bool = if %6 {
      %31: bool = wave_any %19
      yield %31
    } else {
      yield %19
    }
    %32: u32 = add %13, 1u
    yield %30, %32, %18, %19
  }
  store %3, %11
}
*/
