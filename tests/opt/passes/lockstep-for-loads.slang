// The counter steps only in the lanes that go on, so a driver would gather what they can load together.
StructuredBuffer<float> steps;
RWStructuredBuffer<float> data;

[numthreads(64, 1, 1)]
void main(uint t: SV_DispatchThreadID)
{
    float x = data[t];
    for (uint i = 0; ; i++)
    {
        if (x < steps[i])
            break;
        x = sin(x) - cos(x);
    }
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
  %7: f32, %8: u32 = loop %4, 0u (%9: f32, %10: u32) {
    %11: &uniform f32 = access %6, %10
    %12: f32 = load %11
    %13: bool = lt %9, %12
    %14: bool = not %13
    %15: f32 = sin %9
    %16: f32 = cos %9
    %17: f32 = sub %15, %16
    %18: f32 = select %13, %9, %17
    %19: u32 = add %10, 1u
    %20: u32 = select %13, %10, %19
    yield %14, %18, %20
  }
  store %3, %7
}
After {
  %0: structured_buffer<f32, rw, dim1> = load @data
  %1: &storage [f32; 0] = contents %0
  %2: u32 = dispatch_thread_id 0u
  %3: &storage f32 = access %1, %2
  %4: f32 = load %3
  %5: structured_buffer<f32, dim1> = load @steps
  %6: &uniform [f32; 0] = contents %5
  %7: u32, %8: f32 = loop 0u, %4 (%9: u32, %10: f32) {
    %11: &uniform f32 = access %6, %9
    %12: f32 = load %11
    %13: bool = lt %10, %12
    %14: bool = not %13
    %15: u32 = add %9, 1u
    %16: f32 = sin %10
    %17: f32 = cos %10
    %18: f32 = sub %16, %17
    %19: f32 = select %13, %10, %18
    yield %14, %15, %19
  }
  store %3, %8
}
*/
