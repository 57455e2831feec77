// The load needs the uniform counter, so on a CPU a disguised one ends the loop.
StructuredBuffer<float> steps;
RWStructuredBuffer<float> data;

[numthreads(64, 1, 1)]
void main(uint t: SV_DispatchThreadID)
{
    float x = 0;
    for (uint i = 0; i < 1000; i++)
        x += steps[i];
    data[t] = x;
}

/* Pass: CPU idioms
Before {
  %0: structured_buffer<f32, dim1> = load @steps
  %1: &uniform [f32; 0] = contents %0
  %2: u32, %3: f32 = loop 0u, 0.0 (%4: u32, %5: f32) {
    %6: u32 = add %4, 1u
    %7: bool = lt %6, 1000u
    %8: &uniform f32 = access %1, %4
    %9: f32 = load %8
    %10: f32 = add %5, %9
    yield %7, %6, %10
  }
  %11: structured_buffer<f32, rw, dim1> = load @data
  %12: &storage [f32; 0] = contents %11
  %13: u32 = dispatch_thread_id 0u
  %14: &storage f32 = access %12, %13
  store %14, %3
}
After {
  %0: u32 = lane_count
  %1: u32 = lane_index
  %2: bool = le %0, %1
  %3: bool = le 16u, %0
  %4: bool = not %3
  %5: bool = and %2, %4
  %6: u32 = select %5, 1u, 0u
  %7: structured_buffer<f32, dim1> = load @steps
  %8: &uniform [f32; 0] = contents %7
  %9: u32, %10: f32, %11: u32 = loop 0u, 0.0, %6 (%12: u32, %13: f32, %14: u32) {
    %15: u32 = add %12, 1u
    %16: bool = lt %15, 1000u
    %17: u32 = add %14, 1u
    %18: bool = lt %17, 1000u
    %19: bool = select %3, %16, %18
    %20: &uniform f32 = access %8, %12
    %21: f32 = load %20
    %22: f32 = add %13, %21
    yield %19, %15, %22, %17
  }
  %23: structured_buffer<f32, rw, dim1> = load @data
  %24: &storage [f32; 0] = contents %23
  %25: u32 = dispatch_thread_id 0u
  %26: &storage f32 = access %24, %25
  store %26, %10
}
*/
