//! What a case left behind, in the words of model/case.ts.

pub struct Obstacle {
    pub kind: &'static str,
    pub detail: String,
    pub point: Option<usize>,
}

pub struct Record {
    pub hits: Vec<(usize, u32)>,
    /// Each is JSON.
    pub hints: Vec<String>,
    pub obstacle: Option<Obstacle>,
    pub volatile: Option<&'static str>,
}

impl Record {
    /// Members of an observation, without braces around them.
    pub fn json(&self) -> String {
        let hits: Vec<_> = self.hits.iter().map(|(point, times)| format!("[{point},{times}]")).collect();
        let mut json = format!(r#""hits":[{}],"hints":[{}]"#, hits.join(","), self.hints.join(","));
        if let Some(Obstacle { kind, detail, point }) = &self.obstacle {
            let point = point.map_or(String::new(), |point| format!(r#","point":{point}"#));
            json += &format!(r#","obstacle":{{"kind":"{kind}","detail":{}{point}}}"#, quoted(detail));
        }
        if let Some(what) = self.volatile {
            json += &format!(r#","volatile":{}"#, quoted(what));
        }
        json
    }
}

pub(crate) fn quoted(text: &str) -> String {
    let mut json = String::from('"');
    for letter in text.chars() {
        match letter {
            '"' | '\\' | '\0'..='\x1f' => json += &format!("\\u{:04x}", letter as u32),
            _ => json.push(letter),
        }
    }
    json + "\""
}
