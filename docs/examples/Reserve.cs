// Reserves one number and prints it: dotnet run Reserve.cs SEQUENCE
#:property PublishAot=false

using System.Net.Http.Json;

var urls = (Environment.GetEnvironmentVariable("NUMERO_URL") ?? "http://127.0.0.1:7400").Split(',');
using var http = new HttpClient { Timeout = TimeSpan.FromSeconds(15) };
http.DefaultRequestHeaders.Authorization = new("Bearer", Environment.GetEnvironmentVariable("NUMERO_TOKEN"));

Console.WriteLine((await Reserve(args[0], new { count = 1 }))[0]);

async Task<string[]> Reserve(string sequence, object fields)
{
    // One key for every attempt: that is what makes a retry safe.
    var key = Guid.NewGuid().ToString();
    Exception? failure = null;
    for (var attempt = 0; attempt < 12; attempt++)
    {
        var url = $"{urls[attempt % urls.Length]}/v1/sequences/{sequence}/reserve";
        using var request = new HttpRequestMessage(HttpMethod.Post, url) { Content = JsonContent.Create(fields) };
        request.Headers.Add("Idempotency-Key", key);
        try
        {
            using var reply = await http.SendAsync(request);
            if (reply.IsSuccessStatusCode) return (await reply.Content.ReadFromJsonAsync<Reservation>())!.Numbers;
            failure = new HttpRequestException($"{(int)reply.StatusCode}: {await reply.Content.ReadAsStringAsync()}");
            if ((int)reply.StatusCode is not (408 or 429 or 502 or 503 or 504)) break;
        }
        catch (Exception error) when (error is HttpRequestException or TaskCanceledException)
        {
            failure = error;
        }
        await Task.Delay(Math.Min(50 << attempt, 2000));
    }
    throw failure!;
}

record Reservation(string[] Numbers);
